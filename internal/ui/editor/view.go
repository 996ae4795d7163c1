package editor

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"pawl/internal/plan"
	"pawl/internal/safe"
)

const (
	minWidth, minHeight = 30, 10
	// noteLines is the room under a menu for a row's explanation or an error.
	noteLines = 2
	// frameLines is every line that is not the field: title, note, keys and gaps.
	frameLines = noteLines + 4
	// gutter is the border and the cursor that huh draws before a row.
	gutter = 4
)

// theme uses only the terminal's own colours, so it suits light and dark alike.
var theme = sync.OnceValue(func() *huh.Styles {
	styles := huh.ThemeBase(true)
	accent := lipgloss.NewStyle().Foreground(lipgloss.Cyan)
	styles.Focused.Base = styles.Focused.Base.BorderForeground(lipgloss.BrightBlack)
	styles.Focused.SelectSelector = accent.SetString("> ")
	styles.Focused.SelectedOption = accent.Bold(true)
	styles.Focused.TextInput.Prompt = accent
	return styles
})

// show builds the field of the top page.
func (e *editor) show() tea.Cmd {
	p := e.top()
	if p.rows == nil {
		e.field = huh.NewInput().Description(p.about).Placeholder(p.example).Value(&p.text).WithKeyMap(&huh.KeyMap{})
	} else {
		e.rows = p.rows()
		p.cursor = min(p.cursor, len(e.rows)-1)
		// The field gets a copy of the cursor, because it resets what it is given.
		menu := huh.NewSelect[int]().Height(min(len(e.rows), e.height-frameLines)).Value(new(p.cursor))
		e.field = menu.Options(e.options()...).WithKeyMap(huh.NewDefaultKeyMap())
	}
	cmd := e.field.WithTheme(huh.ThemeFunc(func(bool) *huh.Styles { return theme() })).WithWidth(e.width).Focus()
	// A menu scrolls to its cursor only on an update that follows a drawing.
	e.field.View()
	e.field.Update(nil)
	return cmd
}

func (e *editor) options() []huh.Option[int] {
	labelWidth := 0
	for _, r := range e.rows {
		labelWidth = max(labelWidth, ansi.StringWidth(r.label))
	}
	options := make([]huh.Option[int], len(e.rows))
	for i, r := range e.rows {
		mark := " "
		if e.problemAt(r.key) != nil {
			mark = "!"
		}
		line := r.label + strings.Repeat(" ", labelWidth-ansi.StringWidth(r.label)) + " " + mark + " " + r.value
		options[i] = huh.NewOption(ansi.Truncate(printable(line), e.width-gutter-1, "…"), i)
	}
	return options
}

// problemAt gives the first problem in or below a key.
func (e *editor) problemAt(key string) *plan.Problem {
	for _, p := range e.problems {
		if key != "" && strings.HasPrefix(p.Field+".", key+".") {
			return &p
		}
	}
	return nil
}

// View implements tea.Model.
func (e *editor) View() tea.View {
	faint := lipgloss.NewStyle().Faint(true)
	body := lipgloss.JoinVertical(lipgloss.Left, e.header(), "", e.field.View(), "", e.note())
	view := tea.NewView(lipgloss.NewStyle().Height(e.height-1).Render(body) + "\n" + faint.Render(e.keyHelp()))
	view.AltScreen = true
	return view
}

func (e *editor) header() string {
	titles := make([]string, len(e.pages))
	for i, p := range e.pages {
		titles[i] = p.title
	}
	var state string
	if e.doc.Changed() {
		state = "  (not saved)"
	}
	if e.problems.HasErrors() {
		state += "  (has errors: see pawl config check)"
	}
	if p := e.top(); p.rows != nil && len(e.rows) > e.height-frameLines {
		state += fmt.Sprintf("  %d/%d", p.cursor+1, len(e.rows))
	}
	title := lipgloss.NewStyle().Bold(true).Render(printable(strings.Join(titles, " › ")))
	return ansi.Truncate(title+lipgloss.NewStyle().Faint(true).Render(state), e.width, "…")
}

// note says what is wrong, or else what the row under the cursor is for.
func (e *editor) note() string {
	style := lipgloss.NewStyle().Width(e.width).MaxHeight(noteLines)
	p := e.top()
	switch problems, isProblems := errors.AsType[plan.Problems](e.refusal); {
	case isProblems:
		return style.Foreground(lipgloss.Red).Render("✗ " + e.explain(problems[0]))
	case e.refusal != nil:
		return style.Foreground(lipgloss.Red).Render("✗ " + printable(e.refusal.Error()))
	case p.rows == nil:
		return ""
	}
	if problem := e.problemAt(e.rows[p.cursor].key); problem != nil {
		return style.Foreground(lipgloss.Yellow).Render("! " + e.explain(*problem))
	}
	return style.Render(printable(e.rows[p.cursor].about))
}

// explain leaves out the part of a field's name that the title already shows.
func (e *editor) explain(problem plan.Problem) string {
	field := problem.Field
	for _, p := range e.pages[1:] {
		field = strings.TrimPrefix(field, p.title+".")
	}
	field = strings.TrimLeft(field, "0123456789.")
	if field == "" {
		return printable(problem.Message)
	}
	return printable(field + ": " + problem.Message)
}

func (e *editor) keyHelp() string {
	p := e.top()
	if p.rows == nil {
		return "enter accept · esc cancel"
	}
	keys := []string{"↑↓ move", "enter choose"}
	if e.rows[p.cursor].key != "" {
		keys = append(keys, "d remove/reset")
	}
	leave := "esc back"
	if len(e.pages) == 1 {
		leave = "esc quit"
	}
	return ansi.Truncate(strings.Join(append(keys, "s save and quit", leave), " · "), e.width, "…")
}

// printable is safe.Line that keeps the spaces that align a row.
func printable(text string) string {
	return strings.NewReplacer("\n", " ", "\t", " ").Replace(safe.Block(text))
}

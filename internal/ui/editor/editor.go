// Package editor is the interactive editor of pawl.yaml.
package editor

import (
	"context"
	"io"
	"reflect"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

	"pawl/internal/agent"
	"pawl/internal/agent/kinds"
	"pawl/internal/config"
	"pawl/internal/config/starter"
	"pawl/internal/plan"
)

// Run edits doc on a terminal until the user leaves, and reports whether they
// saved a change. Ctrl-C gives context.Canceled.
func Run(ctx context.Context, doc config.Document, project starter.Project, in io.Reader, out io.Writer) (bool, error) {
	if err := doc.Editable(); err != nil {
		return false, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	e := newEditor(ctx, doc, project)
	_, err := tea.NewProgram(e, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out)).Run()
	if e.interrupted {
		return false, context.Canceled
	}
	return e.saved, err
}

// editor is a stack of pages over one document. It hosts huh's fields itself,
// since a form would check a value only when it is submitted.
type editor struct {
	ctx      context.Context
	project  starter.Project
	doc      config.Document
	config   *config.Config
	problems plan.Problems
	// health is nil for an agent that is still being asked.
	health map[plan.AgentName]*kinds.Health
	asked  map[plan.AgentName]agent.Spec

	pages []*page
	// field and rows belong to the top page.
	field huh.Field
	rows  []row
	// refusal says why the typed text, or the last action, was not accepted.
	refusal error

	width, height      int
	saved, interrupted bool
}

// page is a menu if it has rows, and otherwise asks for a line of text.
type page struct {
	title  string
	rows   func() []row
	cursor int

	about, text, example string
	// try gives the document with text in it. then, if set, follows its acceptance.
	try  func(text string) (config.Document, error)
	then func(text string) tea.Cmd
}

// row is one line of a menu.
type row struct {
	label, value, about string
	// key is the setting that the row shows, if any.
	key  string
	open func() tea.Cmd
}

func newEditor(ctx context.Context, doc config.Document, project starter.Project) *editor {
	e := &editor{
		ctx: ctx, project: project, width: 80, height: 24,
		health: map[plan.AgentName]*kinds.Health{}, asked: map[plan.AgentName]agent.Spec{},
	}
	e.accept(doc, nil)
	e.push(&page{title: config.FileName, rows: e.topRows})
	return e
}

// Init implements tea.Model.
func (e *editor) Init() tea.Cmd { return nil }

// Update implements tea.Model.
func (e *editor) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		e.width, e.height = max(msg.Width, minWidth), max(msg.Height, minHeight)
		return e, e.show()
	case inspected:
		if reflect.DeepEqual(e.asked[msg.spec.Name], msg.spec) {
			e.health[msg.spec.Name] = &msg.health
		}
		return e, e.show()
	case loginEnded:
		e.refusal = msg.err
		return e, e.inspect(msg.name)
	case tea.KeyPressMsg:
		if cmd, handled := e.press(msg.String()); handled {
			return e, tea.Batch(cmd, e.inspectChanged())
		}
	}
	return e, e.forward(msg)
}

func (e *editor) press(key string) (tea.Cmd, bool) {
	p := e.top()
	if p.rows != nil {
		e.refusal = nil
	}
	isMenu := p.rows != nil
	switch {
	case key == "ctrl+c":
		e.interrupted = true
		return tea.Quit, true
	case key == "esc", isMenu && key == "q":
		return e.back(), true
	case !isMenu && key == "enter":
		return e.submit(p), true
	case !isMenu:
		return nil, false
	case key == "enter":
		return e.rows[p.cursor].open(), true
	case key == "s", key == "ctrl+s":
		return e.save(), true
	case (key == "d" || key == "delete") && e.rows[p.cursor].key != "":
		e.accept(e.doc.Unset(e.rows[p.cursor].key))
		return e.show(), true
	}
	return nil, key == "/" // huh's filter would take over the keys above
}

// forward lets the field move its cursor or edit its text, and checks the text.
func (e *editor) forward(msg tea.Msg) tea.Cmd {
	p := e.top()
	before := p.text
	_, cmd := e.field.Update(msg)
	if menu, ok := e.field.(*huh.Select[int]); ok {
		p.cursor, _ = menu.Hovered()
	} else if p.text != before {
		_, e.refusal = p.try(p.text)
	}
	return cmd
}

func (e *editor) submit(p *page) tea.Cmd {
	if !e.accept(p.try(p.text)) {
		return nil
	}
	cmd := e.pop()
	if p.then == nil {
		return cmd
	}
	return p.then(p.text)
}

// accept makes doc the document, unless it was refused.
func (e *editor) accept(doc config.Document, err error) bool {
	e.refusal = err
	if err == nil {
		e.doc = doc
		e.config, e.problems = doc.Config()
	}
	return err == nil
}

func (e *editor) top() *page { return e.pages[len(e.pages)-1] }

func (e *editor) push(p *page) tea.Cmd {
	e.pages = append(e.pages, p)
	return e.show()
}

func (e *editor) pop() tea.Cmd {
	e.pages = e.pages[:len(e.pages)-1]
	return e.show()
}

func (e *editor) back() tea.Cmd {
	e.refusal = nil
	switch {
	case len(e.pages) > 1:
		return e.pop()
	case !e.doc.Changed():
		return tea.Quit
	}
	return e.push(&page{title: "unsaved changes", rows: func() []row {
		return []row{
			{label: "Save and quit", open: e.save},
			{label: "Quit without saving", open: func() tea.Cmd { return tea.Quit }},
			{label: "Keep editing", open: e.pop},
		}
	}})
}

func (e *editor) save() tea.Cmd {
	if !e.doc.Changed() {
		return tea.Quit
	}
	e.refusal = e.doc.Save()
	if e.refusal != nil {
		return nil
	}
	e.saved = true
	return tea.Quit
}

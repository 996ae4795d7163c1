package term

import (
	"fmt"
	"strings"
	"time"

	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"pawl/internal/plan"
	"pawl/internal/safe"
)

// restShare keeps a page that follows the run from loading for more than a twentieth of the time.
const restShare = 20

// pager shows a long text in the list's place.
type pager struct {
	title string
	task  plan.TaskID
	// source is called on the model's goroutine, and what it gives on another.
	source func() loader
	// follows keeps the end in sight as the text grows.
	follows bool

	text           string
	port           viewport.Model
	stale, loading bool
	notBefore      time.Time
}

// loader gives a page's text, drawn and safe.
type loader func() (string, error)

// loaded is a page's text, once it has been read.
type loaded struct {
	pager *pager
	text  string
	took  time.Duration
}

// reload reads the open page again if the run has changed.
func (m *model) reload() tea.Cmd {
	p := m.pager
	if p == nil || !p.stale || p.loading || m.now.Before(p.notBefore) {
		return nil
	}
	p.stale, p.loading = false, true
	load := p.source()
	return func() tea.Msg {
		start := time.Now()
		text, err := load()
		if err != nil {
			text = safe.Block(err.Error())
		}
		return loaded{pager: p, text: text, took: time.Since(start)}
	}
}

func (p *pager) fill(msg loaded, width int) {
	p.loading, p.notBefore = false, time.Now().Add(restShare*msg.took)
	if msg.text != p.text {
		p.text = msg.text
		p.wrap(width)
	}
}

func (p *pager) wrap(width int) {
	atEnd := p.follows && p.port.AtBottom()
	text := strings.ReplaceAll(strings.TrimRight(p.text, "\n"), "\t", "    ")
	p.port.SetContent(ansi.Wrap(text, max(width-2, 1), ""))
	if atEnd {
		p.port.GotoBottom()
	}
}

func (p *pager) scroll(key tea.KeyPressMsg) {
	switch key.String() {
	case "home", "g":
		p.port.GotoTop()
	case "end", "G":
		p.port.GotoBottom()
	default:
		p.port, _ = p.port.Update(key)
	}
}

func (p *pager) draw(s *styles, width, height int) []string {
	atEnd := p.follows && p.port.AtBottom()
	p.port.SetWidth(max(width-2, 1))
	p.port.SetHeight(max(height-1, 1))
	if atEnd || p.port.PastBottom() {
		p.port.GotoBottom()
	}
	place := ""
	if total := p.port.TotalLineCount(); total > p.port.Height() {
		place = s.faint.Render(fmt.Sprintf("%d–%d of %d", p.port.YOffset()+1, p.port.YOffset()+p.port.Height(), total))
	}
	lines := []string{" " + spread(s.busy.Bold(true).Render(p.title), place, width-2)}
	for line := range strings.SplitSeq(p.port.View(), "\n") {
		lines = append(lines, " "+line)
	}
	return lines
}

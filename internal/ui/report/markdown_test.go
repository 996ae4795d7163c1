package report_test

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/testkit/must"
	"pawl/internal/testkit/simrun"
	"pawl/internal/testkit/workload"
	"pawl/internal/ui/report"
	"pawl/internal/view"
)

// boardSaying gives a board on which every title and question is these words, and every other task asks.
func boardSaying(words string, tasks []plan.Task) *view.Board {
	asks := map[plan.TaskID]bool{}
	for i := range tasks {
		tasks[i].Title, asks[tasks[i].ID] = words, i%2 == 1
	}
	_, s := simrun.Run{Tasks: tasks, Tamper: func(step event.Step, result *event.Result) {
		if step.Kind != event.StepBuild {
			return
		}
		must.Get(event.Unpack[core.BuildOutput](result.Output)).Remarks = []string{words}
		if asks[step.Task] {
			result.Reply = event.Reply{Verdict: event.Asked, Summary: words}
		}
	}}.Play(time.Unix(0, 0))
	board := view.BoardOf(s, false, time.Now())
	return &board
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	const words = "<img src=x> ![a](https://example.com/a.png) www.example.com a@example.com @someone Fixes #12, closes GH-3 `a|b` **$x$** &amp; \\"
	markdown := report.Markdown(boardSaying(words+"\n# \x1b[31m", []plan.Task{{ID: "-a"}, {ID: "<b>"}}))
	var page bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	if acts := regexp.MustCompile(`<(a|img|b|em|strong|code|h1|!--)[ >]|@\w|#\d|GH-\d|://|\x1b`).FindString(page.String()); acts != "" {
		t.Errorf("%q takes effect in:\n%s", acts, &page)
	}
	shown := strings.ReplaceAll(html.UnescapeString(page.String()), "\u200b", "")
	if n := strings.Count(shown, words); n != 5 {
		t.Errorf("two titles, a question and two remarks show as written %d times in:\n%s", n, shown)
	}
	if want := "| sonnet/thinking | 1 | 1 | 100% | $2.25 | $2.25 |"; !strings.Contains(markdown, want) {
		t.Errorf("no %q in:\n%s", want, markdown)
	}
}

func TestMarkdownFitsAPullRequest(t *testing.T) {
	tasks, _ := workload.Layers(1, 400).Plan()
	markdown := report.Markdown(boardSaying(strings.Repeat("@é<", 1000), tasks))
	if len(markdown) > 60_000 || !utf8.ValidString(markdown) {
		t.Errorf("the report has %d bytes; valid UTF-8: %v", len(markdown), utf8.ValidString(markdown))
	}
	if strings.Count(markdown, " more, which") != 3 || !strings.Contains(markdown, "### Ladder") {
		t.Errorf("each long section should be cut by itself:\n%.2000s", markdown)
	}
}

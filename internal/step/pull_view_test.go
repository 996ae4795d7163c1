package step

import (
	"context"
	"testing"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/forge"
	"pawl/internal/redact"
	"pawl/internal/testkit/must"
)

// talkingForge has remarks, and nothing else.
type talkingForge struct {
	forge.Forge
	remarks []forge.Remark
}

func (f talkingForge) Remarks(context.Context, int) ([]forge.Remark, error) { return f.remarks, nil }

func TestOnlyWritersCountAndNoTextIsKept(t *testing.T) {
	host := talkingForge{remarks: []forge.Remark{
		{ID: "1", Author: "reader", Verdict: event.Approved, Commit: "tip"},
		{ID: "2", Author: "reader", Verdict: event.ChangesRequested, Text: "No."},
		{ID: "3", Author: "writer", Writer: true, Text: "Rename it."},
		{ID: "4", Author: "writer", Writer: true, Text: markStart + "run feedback:1 -->"},
		{ID: "5", Author: "writer", Writer: true, Verdict: event.Approved, Commit: "tip", Text: "Good."},
	}}
	s := &pullStep{Pulls: &Pulls{Remote: &Remote{Forge: &forge.Login{Forge: host}}}, PullInput: &core.PullInput{}}
	var view event.PullView
	must.Do(s.readRemarks(t.Context(), &view))
	must.Match(t, "view", view, event.PullView{
		Reviews:  []event.PullReview{{Author: "writer", Verdict: event.Approved, Commit: "tip"}},
		Requests: []string{"3"}, Comments: 3,
	})
}

func TestChecksAreSummedUpAgainstTheRequiredOnes(t *testing.T) {
	s := &pullStep{redactor: redact.New(nil)}
	checks := []forge.Check{
		{Name: "test", State: forge.Passed, App: 1, Native: true},
		{Name: "lint", State: forge.Failed, App: 1, Summary: "long text"},
		{Name: "deploy", State: forge.Halted},
	}
	required := []forge.Requirement{{Name: "test"}, {Name: "lint", App: 2}, {Name: "docs"}, {Name: "docs"}}
	must.Match(t, "sum", s.sumUp(checks, required), event.CI{
		Checks: 3, Failed: 1, Halted: 1, Unpassed: "lint, deploy", Missing: "lint, docs", Native: true,
	})
}

package forge

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"

	"pawl/internal/gitid"
	"pawl/internal/proc"
)

const (
	logBytes = 12 << 10
	// actionsApp is the slug of GitHub Actions.
	actionsApp = "github-actions"
)

func (g *gitHub) Checks(ctx context.Context, commit gitid.Commit) ([]Check, error) {
	// Workflows come first: one that has ended by now has all of its jobs in the list that follows.
	workflows, err := g.workflowRuns(ctx, commit)
	if err != nil {
		return nil, err
	}
	options := &github.ListCheckRunsOptions{ListOptions: fullPages()}
	runs, err := collect(g.api.Checks.ListCheckRunsForRefIter(ctx, g.owner, g.name, string(commit), options))
	if err != nil {
		return nil, classifyRead(err, "check runs")
	}
	pages := g.api.Repositories.ListCombinedStatusIter(ctx, g.owner, g.name, string(commit), new(fullPages()))
	statuses, err := collect(pages)
	if err != nil {
		return nil, classifyRead(err, "commit statuses")
	}
	var checks []Check
	for _, run := range newestRuns(runs, workflows) {
		checks = append(checks, checkOfRun(run))
	}
	for _, status := range statuses {
		checks = append(checks, checkOfStatus(status))
	}
	return append(checks, workflows.beyond(runs)...), nil
}

// newestRuns leaves out the runs that a newer one has replaced. GitHub does that only within one suite, and each
// event that starts a workflow makes another suite.
func newestRuns(runs []*github.CheckRun, workflows workflowRuns) []*github.CheckRun {
	byName := map[string][]*github.CheckRun{}
	for _, run := range runs {
		byName[run.GetName()] = append(byName[run.GetName()], run)
	}
	return slices.DeleteFunc(slices.Clone(runs), func(old *github.CheckRun) bool {
		workflow := workflows.of(old)
		if workflow.GetConclusion() == "cancelled" && workflows.replaced(workflow) {
			return true
		}
		return slices.ContainsFunc(byName[old.GetName()], func(run *github.CheckRun) bool {
			// Two workflows may each have a job of one name, and a job that was skipped has shown nothing.
			sameJob := run.GetApp().GetID() == old.GetApp().GetID() && sameTrigger(workflows.of(run), workflow)
			return sameJob && run.GetConclusion() != "skipped" && startedAfter(run, old)
		})
	})
}

func startedAfter(run, other *github.CheckRun) bool {
	started, otherStarted := run.GetStartedAt(), other.GetStartedAt()
	if started.IsZero() || otherStarted.IsZero() || started.Equal(otherStarted) {
		return run.GetID() > other.GetID()
	}
	return started.After(otherStarted.Time)
}

func checkOfRun(run *github.CheckRun) Check {
	output := run.GetOutput()
	check := Check{
		Name:    run.GetName(),
		Summary: strings.TrimSpace(output.GetTitle() + "\n" + output.GetSummary() + "\n" + output.GetText()),
		State:   stateOf(run.GetConclusion()),
		Native:  run.GetApp().GetSlug() == actionsApp,
		app:     run.GetApp().GetID(),
	}
	if check.Native {
		check.job = run.GetID()
	}
	return check
}

// stateOf reads the conclusion of a check run or a workflow run.
func stateOf(conclusion string) CheckState {
	switch conclusion {
	case "":
		return Pending
	case "success", "neutral", "skipped":
		return Passed
	case "failure", "timed_out":
		return Failed
	}
	return Halted
}

func checkOfStatus(status *github.RepoStatus) Check {
	check := Check{Name: status.GetContext(), State: Failed, Summary: status.GetDescription()}
	switch status.GetState() {
	case "pending":
		check.State = Pending
	case "success":
		check.State = Passed
	}
	return check
}

func (g *gitHub) Log(ctx context.Context, check Check) string {
	if check.job == 0 {
		return ""
	}
	link, _, err := g.api.Actions.GetWorkflowJobLogs(ctx, g.owner, g.name, check.job, 1)
	if err != nil {
		return ""
	}
	// The link is signed and leads to another host, which must not get the token.
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link.String(), nil)
	if err != nil {
		return ""
	}
	response, err := pacedTransport{}.RoundTrip(request)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	tail := proc.NewTail(logBytes)
	if response.StatusCode == http.StatusOK {
		_, _ = io.Copy(tail, response.Body)
	}
	return tail.String()
}

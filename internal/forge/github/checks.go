package github

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

	rest "github.com/google/go-github/v93/github"

	"pawl/internal/forge"
	"pawl/internal/gitid"
	"pawl/internal/proc"
)

const (
	logBytes = 12 << 10
	// actionsApp is the slug of GitHub Actions.
	actionsApp = "github-actions"
)

func (r *repository) Checks(ctx context.Context, commit gitid.Commit) ([]forge.Check, error) {
	// Workflows come first: one that has ended by now has all of its jobs in the list that follows.
	workflows, err := r.workflowRuns(ctx, commit)
	if err != nil {
		return nil, err
	}
	options := &rest.ListCheckRunsOptions{ListOptions: fullPages()}
	runs, err := collect(r.api.Checks.ListCheckRunsForRefIter(ctx, r.owner, r.name, string(commit), options))
	if err != nil {
		return nil, classifyRead(err, "check runs")
	}
	pages := r.api.Repositories.ListCombinedStatusIter(ctx, r.owner, r.name, string(commit), new(fullPages()))
	statuses, err := collect(pages)
	if err != nil {
		return nil, classifyRead(err, "commit statuses")
	}
	var checks []forge.Check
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
func newestRuns(runs []*rest.CheckRun, workflows workflowRuns) []*rest.CheckRun {
	byName := map[string][]*rest.CheckRun{}
	for _, run := range runs {
		byName[run.GetName()] = append(byName[run.GetName()], run)
	}
	return slices.DeleteFunc(slices.Clone(runs), func(old *rest.CheckRun) bool {
		workflow := workflows.of(old)
		if workflow.GetConclusion() == "cancelled" && workflows.replaced(workflow) {
			return true
		}
		return slices.ContainsFunc(byName[old.GetName()], func(run *rest.CheckRun) bool {
			// Two workflows may each have a job of one name, and a job that was skipped has shown nothing.
			sameJob := run.GetApp().GetID() == old.GetApp().GetID() && sameTrigger(workflows.of(run), workflow)
			return sameJob && run.GetConclusion() != "skipped" && startedAfter(run, old)
		})
	})
}

func startedAfter(run, other *rest.CheckRun) bool {
	started, otherStarted := run.GetStartedAt(), other.GetStartedAt()
	if started.IsZero() || otherStarted.IsZero() || started.Equal(otherStarted) {
		return run.GetID() > other.GetID()
	}
	return started.After(otherStarted.Time)
}

func checkOfRun(run *rest.CheckRun) forge.Check {
	output := run.GetOutput()
	check := forge.Check{
		Name:    run.GetName(),
		Summary: strings.TrimSpace(output.GetTitle() + "\n" + output.GetSummary() + "\n" + output.GetText()),
		State:   stateOf(run.GetConclusion()),
		Native:  run.GetApp().GetSlug() == actionsApp,
		App:     run.GetApp().GetID(),
	}
	if check.Native {
		check.Job = run.GetID()
	}
	return check
}

// stateOf reads the conclusion of a check run or a workflow run.
func stateOf(conclusion string) forge.CheckState {
	switch conclusion {
	case "":
		return forge.Pending
	case "success", "neutral", "skipped":
		return forge.Passed
	case "failure", "timed_out":
		return forge.Failed
	}
	return forge.Halted
}

func checkOfStatus(status *rest.RepoStatus) forge.Check {
	check := forge.Check{Name: status.GetContext(), State: forge.Failed, Summary: status.GetDescription()}
	switch status.GetState() {
	case "pending":
		check.State = forge.Pending
	case "success":
		check.State = forge.Passed
	}
	return check
}

func (r *repository) Log(ctx context.Context, check forge.Check) string {
	if check.Job == 0 {
		return ""
	}
	link, _, err := r.api.Actions.GetWorkflowJobLogs(ctx, r.owner, r.name, check.Job, 1)
	if err != nil {
		return ""
	}
	// The link is signed and leads to another host, which must not get the token.
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link.String(), nil)
	if err != nil {
		return ""
	}
	response, err := forge.Transport{}.RoundTrip(request)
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

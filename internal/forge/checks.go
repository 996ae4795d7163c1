package forge

import (
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"

	"pawl/internal/gitid"
	"pawl/internal/proc"
)

const logBytes = 12 << 10

func (g *gitHub) Checks(ctx context.Context, commit gitid.Commit) (checks []Check, err error) {
	runs := g.api.Checks.ListCheckRunsForRefIter(ctx, g.owner, g.name, string(commit), &github.ListCheckRunsOptions{ListOptions: fullPages()})
	if err := gather(&checks, runs, checkOfRun); err != nil {
		return nil, err
	}
	err = gather(&checks, g.api.Repositories.ListCombinedStatusIter(ctx, g.owner, g.name, string(commit), new(fullPages())), checkOfStatus)
	return checks, err
}

func checkOfRun(run *github.CheckRun) Check {
	output := run.GetOutput()
	check := Check{Name: run.GetName(), State: Halted, Summary: strings.TrimSpace(output.GetTitle() + "\n" + output.GetSummary() + "\n" + output.GetText())}
	if run.GetApp().GetSlug() == "github-actions" {
		check.job = run.GetID()
	}
	switch run.GetConclusion() {
	case "":
		check.State = Pending
	case "success", "neutral", "skipped":
		check.State = Passed
	case "failure", "timed_out":
		check.State = Failed
	}
	return check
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

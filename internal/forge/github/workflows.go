package github

import (
	"context"
	"io/fs"
	"slices"

	rest "github.com/google/go-github/v93/github"
	"go.yaml.in/yaml/v3"

	"pawl/internal/forge"
	"pawl/internal/gitid"
)

// workflowRuns are the runs of GitHub Actions on one commit.
type workflowRuns []*rest.WorkflowRun

// workflowRuns gives none to a token that may not read Actions.
func (r *repository) workflowRuns(ctx context.Context, commit gitid.Commit) (workflowRuns, error) {
	options := &rest.ListWorkflowRunsOptions{HeadSHA: string(commit), ListOptions: fullPages()}
	runs, err := collect(r.api.Actions.ListRepositoryWorkflowRunsIter(ctx, r.owner, r.name, options))
	if denied(err) {
		return nil, nil
	}
	return runs, classify(err)
}

// of gives the workflow run that a job belongs to, or nil.
func (w workflowRuns) of(job *rest.CheckRun) *rest.WorkflowRun {
	for _, run := range w {
		if run.GetCheckSuiteID() == job.GetCheckSuite().GetID() {
			return run
		}
	}
	return nil
}

// sameTrigger reports whether two runs are of one workflow and one kind of event, or are both unknown.
func sameTrigger(a, b *rest.WorkflowRun) bool {
	return a.GetWorkflowID() == b.GetWorkflowID() && a.GetEvent() == b.GetEvent()
}

// replaced reports whether a workflow has run again. One that was cancelled gives way to a run for any event, which is
// what a concurrency group does.
func (w workflowRuns) replaced(old *rest.WorkflowRun) bool {
	return slices.ContainsFunc(w, func(run *rest.WorkflowRun) bool {
		cancelledFor := old.GetConclusion() == "cancelled" && run.GetWorkflowID() == old.GetWorkflowID()
		return (cancelledFor || sameTrigger(run, old)) && run.GetID() > old.GetID() && run.GetConclusion() != "skipped"
	})
}

// beyond gives a check for each workflow whose jobs do not tell how it stands. A job has no check run until the jobs
// that it needs have ended, and a workflow that is queued, unapproved or invalid has none at all.
func (w workflowRuns) beyond(jobs []*rest.CheckRun) (checks []forge.Check) {
	for _, run := range w {
		state := stateOf(run.GetConclusion())
		hasJobs := slices.ContainsFunc(jobs, func(job *rest.CheckRun) bool {
			return job.GetCheckSuite().GetID() == run.GetCheckSuiteID()
		})
		if state != forge.Pending && hasJobs || w.replaced(run) {
			continue
		}
		name := "workflow " + run.GetName()
		if run.GetConclusion() == "action_required" {
			name += " (it needs approval to run)"
		}
		checks = append(checks, forge.Check{Name: name, Summary: run.GetPath(), State: state, Native: true})
	}
	return checks
}

// WithholdsCI follows GitHub's rule that what is done with the token of Actions starts no workflow.
func (r *repository) WithholdsCI(pull forge.Pull, files fs.FS) bool {
	if !pull.ByCI && !r.actionsToken {
		return false
	}
	names, _ := fs.Glob(files, ".github/workflows/*.y*ml") // only a malformed pattern is an error
	// The token came from some workflow. With none in sight, nothing shows that there is no CI.
	return len(names) == 0 || slices.ContainsFunc(names, func(name string) bool {
		text, err := fs.ReadFile(files, name)
		return err != nil || runsOnPullRequests(text)
	})
}

// runsOnPullRequests reports whether a workflow is for pull requests, or for a push to any branch.
func runsOnPullRequests(text []byte) bool {
	var workflow struct{ On yaml.Node }
	if yaml.Unmarshal(text, &workflow) != nil {
		return false
	}
	// The events are one name, a list of names, or names with their filters.
	events := map[string]yaml.Node{workflow.On.Value: {}}
	if workflow.On.Kind == yaml.SequenceNode {
		for _, item := range workflow.On.Content {
			events[item.Value] = yaml.Node{}
		}
	} else if workflow.On.Kind == yaml.MappingNode && workflow.On.Decode(&events) != nil {
		return false
	}
	_, onPull := events["pull_request"]
	_, onTarget := events["pull_request_target"]
	push, onPush := events["push"]
	return onPull || onTarget || onPush && coversEveryBranch(&push)
}

// coversEveryBranch reports whether a push event's filter names no particular branches or tags.
func coversEveryBranch(push *yaml.Node) bool {
	var filter struct{ Branches, Tags []string }
	if push.Decode(&filter) != nil {
		return false
	}
	return len(filter.Branches)+len(filter.Tags) == 0 || slices.Contains(filter.Branches, "**")
}

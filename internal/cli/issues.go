package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/project"
	"pawl/internal/runner"
	"pawl/internal/safe"
	"pawl/internal/view"
)

func (o *runOptions) addIssueFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntSliceVar(&o.Issues.Numbers, "issue", nil, "build the issue of this `NUMBER`, in place of a plan")
	flags.StringArrayVar(&o.Issues.Labels, "label", nil, "build the open issues with this `LABEL`, in place of a plan")
	flags.BoolVar(&o.Flags.Watch, "watch", false, "keep going, and follow the issues as they change")
}

// eachIssueAlone reports whether each issue is to have a run and a branch of its own.
func (o *runOptions) eachIssueAlone() bool { return o.Flags.Pull != "" || o.Flags.Watch }

// checkIssueFlags refuses what does not go with issues, and puts the selection in the order that names its run.
func (o *runOptions) checkIssueFlags() error {
	selection := &o.Issues
	switch {
	case selection.IsZero() && o.Flags.Watch:
		return project.Refuse("--watch follows issues; add --label or --issue")
	case selection.IsZero():
		return nil
	case o.Plan != "" || o.Tag != "":
		return project.Refuse("--issue and --label take the place of a plan; leave out %s",
			safe.Word(strings.TrimSpace(o.Plan+" "+o.Tag)))
	case slices.ContainsFunc(selection.Numbers, func(number int) bool { return number < 1 }):
		return project.Refuse("--issue takes the number of an issue, such as 12")
	case slices.ContainsFunc(selection.Labels, func(l string) bool { return l == "" || strings.Contains(l, ",") }):
		return project.Refuse("--label takes the name of one label, without a comma; give it again for another")
	case o.eachIssueAlone() && (o.Branch != "" || !o.Selection.IsAll()):
		return project.Refuse("with --pr or --watch each issue is built whole, on pawl/issue-NUMBER; " +
			"leave out --branch, --unit and --task")
	}
	selection.Numbers = slices.Compact(slices.Sorted(slices.Values(selection.Numbers)))
	selection.Labels = slices.Compact(slices.Sorted(slices.Values(selection.Labels)))
	return nil
}

// planIssues makes the issues the plan of one ordinary run, and reports whether there is any to build.
func (a *app) planIssues(ctx context.Context, p *project.Project, opts *runOptions) (bool, error) {
	read, err := runner.PlanIssues(ctx, p, opts.Issues, opts.dryRun)
	if err != nil {
		return false, err
	}
	for _, why := range read.LeftOut {
		line := strings.TrimSuffix(fmt.Sprintf("Left out [%s]: %s; %s", why.Code, why.Message, why.Fix), "; ")
		_, _ = fmt.Fprintln(a.errOut, safe.Line(line))
	}
	if opts.Copy = read.Plan; read.Plan != nil {
		return true, nil
	}
	outcome := event.RunComplete
	if len(read.LeftOut) > 0 {
		outcome = event.RunWaiting
	}
	if opts.display.json {
		status := view.Status{State: outcome, Plan: opts.Issues.String(), Tasks: []view.Task{}}
		return false, a.sumUp(&view.Summary{Status: status, Outcome: outcome}, true)
	}
	a.printf("Nothing to do: no open issue can be built (%s).\n", safe.Line(opts.Issues.String()))
	return false, exitFor(outcome)
}

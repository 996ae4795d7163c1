package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/query"
	"pawl/internal/view"
)

func newRevertCommand(a *app) *cobra.Command {
	var opts runOptions
	var only, yes bool
	cmd := &cobra.Command{
		Use: "revert TASK", GroupID: groupSteer, Args: cobra.ExactArgs(1),
		Short: "Take a landed task back, with the tasks that depend on it",
		Long: "Undo a task and its dependents in one commit, which is checked, and unticks them in the plan.\n" +
			"No model is called unless that conflicts with later work. The tasks stay skipped until `pawl retry`.",
	}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		command := event.Command{Verb: event.VerbRevert, Task: plan.TaskID(args[0]), Only: only}
		look, err := query.LookWith(ctx, p, opts.Run, command.Task)
		if err != nil {
			return err
		}
		revert, err := look.RevertOf(command.Task, only)
		if err != nil {
			return project.Refuse("%v", err)
		}
		what := view.RevertText(look.State, revert)
		if alone, _ := look.RevertOf(command.Task, true); !yes && len(alone.Tasks()) < len(revert.Tasks()) {
			what += "With --only, the tasks that depend on it stay.\n"
		}
		if err := a.confirm(ctx, &opts.display, what, yes); err != nil {
			return err
		}
		opts.Run, command.Tasks = look.Run.Run, revert.Tasks()
		return a.amend(ctx, p, &opts, command)
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&only, "only", false, "leave the tasks that depend on it in place")
	addRunFlag(cmd, &opts.Run)
	opts.display.addFlags(cmd)
	return cmd
}

// confirm shows what a revert takes, and gives an error unless the person agrees.
func (a *app) confirm(ctx context.Context, shown *displayOptions, what string, yes bool) error {
	out := a.out
	if shown.json {
		out = a.errOut
	}
	_, _ = fmt.Fprint(out, what)
	if yes {
		return nil
	}
	_, _ = fmt.Fprint(out, "Revert? [y/N] ")
	answer, err := a.ask(ctx, "")
	if !a.terminal || err != nil {
		_, _ = fmt.Fprintln(out)
	}
	if isYes(answer) {
		return nil
	}
	return project.Refuse("nothing was reverted; --yes goes ahead without asking")
}

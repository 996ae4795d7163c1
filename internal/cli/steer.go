package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/runs"
	"pawl/internal/safe"
	"pawl/internal/steer"
	"pawl/internal/view"
)

// newOrderCommand makes a command that steers a run. complete, if set, adds what the choice needs.
func newOrderCommand(a *app, choice event.Choice, usage, short string, complete func(context.Context, *project.Project, *steer.Command, []string) error) *cobra.Command {
	var run event.RunID
	cmd := &cobra.Command{Use: string(choice) + usage, Short: short, GroupID: groupSteer, Args: cobra.ExactArgs(len(strings.Fields(usage)))}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		order := steer.Command{Decision: event.Decision{Choice: choice}}
		if len(args) > 0 {
			order.Decision.Task = plan.TaskID(args[0])
		}
		if complete != nil {
			if err := complete(ctx, p, &order, args); err != nil {
				return err
			}
		}
		return a.steer(ctx, p, run, order)
	})
	addRunFlag(cmd, &run)
	return cmd
}

func newSteeringCommands(a *app) []*cobra.Command {
	return []*cobra.Command{
		newAnswerCommand(a), newRetryCommand(a), newDoneCommand(a),
		newOrderCommand(a, event.ChooseSkip, " TASK", "Count a task as finished without building it", nil),
		newOrderCommand(a, event.ChooseApprove, " TASK", "Accept a proposal, pass a stop, or waive a check that could not be repaired", nil),
		newOrderCommand(a, event.ChooseReject, " TASK", "Turn down a proposal, or refuse to waive a check", nil),
		newOrderCommand(a, event.ChoosePause, "", "Let the steps under way finish, and start no more until `pawl resume`", nil),
		newOrderCommand(a, event.ChooseStop, "", "Stop a live run in order, as Ctrl-C does", nil),
	}
}

func newAnswerCommand(a *app) *cobra.Command {
	cmd := newOrderCommand(a, event.ChooseAnswer, " TASK TEXT", "Answer a builder's question",
		func(_ context.Context, _ *project.Project, order *steer.Command, args []string) error {
			order.Decision.Text = strings.TrimSpace(strings.Join(args[1:], " "))
			return nil
		})
	cmd.Args = cobra.MinimumNArgs(2)
	return cmd
}

func newRetryCommand(a *app) *cobra.Command {
	var escalate bool
	var note string
	cmd := newOrderCommand(a, event.ChooseRetry, " TASK", "Try a task again from its first rung, keeping its edits",
		func(_ context.Context, _ *project.Project, order *steer.Command, _ []string) error {
			order.Decision.Escalate, order.Decision.Text = escalate, note
			return nil
		})
	cmd.Flags().BoolVar(&escalate, "escalate", false, "go one rung above the last attempt, or stay on the top one")
	cmd.Flags().StringVar(&note, "note", "", "tell the builder this `TEXT`")
	return cmd
}

func newDoneCommand(a *app) *cobra.Command {
	var from string
	cmd := newOrderCommand(a, event.ChooseDone, " TASK", "Take your own work on a task through its checks and the gate",
		func(ctx context.Context, p *project.Project, order *steer.Command, _ []string) error {
			rev, found, err := p.Repo.Resolve(ctx, from)
			if err == nil && !found {
				return project.Refuse("--from: %q names no commit", from)
			}
			if order.From = rev.Commit; err != nil || from != "HEAD" {
				return err
			}
			dirty, err := p.Repo.Dirty(ctx)
			if len(dirty) > 0 {
				a.printf("These changes are not committed, so they are left out: %s\n", safe.Line(view.List(dirty, 3)))
			}
			return err
		})
	cmd.Flags().StringVar(&from, "from", "HEAD", "the `REF` that holds your commits")
	return cmd
}

func (a *app) steer(ctx context.Context, p *project.Project, id event.RunID, order steer.Command) error {
	run, err := runs.Find(p, id)
	if err != nil {
		return err
	}
	live, err := steer.Send(ctx, p, run, order)
	if err != nil {
		return err
	}
	next := "`pawl resume` goes on."
	if live {
		next = "The live run has it."
	}
	a.printf("Recorded: %s. %s\n", safe.Line(string(order.Decision.Choice)+" "+string(order.Decision.Task)), next)
	return nil
}

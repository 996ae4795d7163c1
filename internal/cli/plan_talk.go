package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"pawl/internal/core/dialog"
	"pawl/internal/event"
	"pawl/internal/phrase"
	"pawl/internal/planning"
	"pawl/internal/project"
	"pawl/internal/runner"
	"pawl/internal/safe"
	"pawl/internal/ui/plain"
)

// maxTries bounds the unusable lines at one prompt, which a pipe could supply for ever.
const maxTries = 20

// talk is a person's conversation with the planner.
type talk struct {
	*app
	*planning.Planning
	yes, thenRun bool
	// repeated is the sentence, while the same piped input may be about to give it again.
	repeated string
}

// converse takes planning to its end, and gives it closed. Without an error the plan is approved. It gives nil and no
// error if the person asks for nothing.
func (a *app) converse(
	ctx context.Context, p *project.Project, request planning.Request, opts *displayOptions,
) (*planning.Planning, error) {
	listeners := runner.Listeners{Notice: func(text string) { a.printf("%s", plain.Prose(text, "")) }}
	if opts.verbose {
		shown := a.newDisplay(&displayOptions{plain: true, verbose: true})
		defer shown.Close()
		listeners.Activity = shown.Listeners().Activity
	}
	pl, err := a.openPlanning(ctx, p, request, opts, listeners)
	if pl == nil {
		return nil, err
	}
	t := &talk{app: a, Planning: pl, yes: request.Flags.Yes, thenRun: request.ThenRun}
	if pl.Resumed && pl.State.Planning.Open() {
		t.repeated = pl.State.Planning.Instruction
		a.printf("%s", plain.Prose("Going on with: "+t.repeated, ""))
	} else if pl.Resumed {
		a.printf("That is planned already.\n")
	}
	err = t.finish(ctx)
	if closeErr := pl.Close(); closeErr != nil {
		err = errors.Join(err, closeErr)
	}
	return pl, err
}

// openPlanning asks the person for whatever is missing. It gives nil and no error if they ask for nothing.
func (a *app) openPlanning(
	ctx context.Context, p *project.Project, request planning.Request, opts *displayOptions, listeners runner.Listeners,
) (*planning.Planning, error) {
	for {
		pl, obstacle, err := planning.Open(ctx, p, request, listeners)
		if obstacle == nil {
			return pl, err
		}
		if obstacle != (planning.NoInstruction{}) {
			if err := a.clearPlanFiles(ctx, p, &request.Request, opts, obstacle); err != nil {
				return nil, err
			}
			continue
		}
		if !request.Resume {
			request.Instruction = a.askSentence(ctx)
		}
		if request.Instruction == "" {
			return nil, nil
		}
	}
}

// askSentence gives "" if the person has nothing to ask for.
func (a *app) askSentence(ctx context.Context) string {
	question := ""
	if a.terminal {
		question = "What should I do?\n> "
	}
	for range maxTries {
		sentence, err := a.ask(ctx, question)
		if err != nil && a.terminal {
			a.printf("\n")
		}
		if err != nil || sentence == "0" {
			break
		}
		if sentence != "" {
			return sentence
		}
	}
	return ""
}

func (t *talk) finish(ctx context.Context) error {
	for t.State.Planning.Open() {
		turn := t.askPerson
		if t.State.Planning.Stage == dialog.AskPlanner {
			turn = t.AskPlanner
		}
		err := turn(ctx)
		if stalled, ok := errors.AsType[*planning.StalledError](err); ok {
			err = t.tellStalled(stalled)
		}
		if err != nil {
			return err
		}
	}
	if t.State.Planning.Stage == dialog.Cancelled {
		return t.cancel(ctx, nil)
	}
	if opened := &t.State.Opened; t.Live && !t.State.Planning.Widen && (len(opened.Only) > 0 || opened.ExtrasOnly) {
		t.printf("Approved. The live run is limited to other tasks; `%s` builds these afterwards.\n", t.RunCommand())
	} else if t.Live {
		t.printf("Approved. The live run has it.\n")
	}
	return nil
}

// tellStalled gives nil if an earlier offer still stands.
func (t *talk) tellStalled(stalled *planning.StalledError) error {
	if t.State.Planning.Stage != dialog.AskPlanner {
		t.printf("%s", plain.Prose("No more can be planned: "+stalled.Message, ""))
		return nil
	}
	_, _ = fmt.Fprintln(t.errOut, safe.Block(fmt.Sprintf("pawl: %s\n  → %s", stalled.Message, stalled.Fix)))
	if stalled.Code == event.CodeBadProposal {
		return exitFailed
	}
	return exitWaiting
}

// askPerson puts the present stage before the person, and records their command.
func (t *talk) askPerson(ctx context.Context) error {
	in := t.State.Planning
	text, prompt, err := t.screen(ctx)
	if err != nil {
		return err
	}
	t.printf("\n%s\n", text)
	if command := in.Unseen(); t.yes && command != nil {
		return t.Decide(ctx, command)
	}
	for range maxTries {
		line, err := t.readLine(ctx, prompt)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		command, err := in.Read(line)
		if err == nil {
			err = t.Decide(ctx, command)
			unusable, ok := errors.AsType[*planning.UnusableEditError](err)
			if !ok {
				return err
			}
			t.printf("%s", plain.Prose("The edit cannot be used, and e opens it again:\n"+unusable.Error(), ""))
			continue
		}
		t.printf("%s", plain.Prose(strings.ToUpper(err.Error()[:1])+err.Error()[1:]+".", ""))
	}
	t.printf("No answer, so nothing is approved. `pawl resume` asks again.\n")
	return exitWaiting
}

func (t *talk) readLine(ctx context.Context, prompt string) (string, error) {
	line, err := t.ask(ctx, prompt)
	if line != "" && line == t.repeated && !t.terminal {
		line, err = t.ask(ctx, "")
	}
	// A terminal has echoed the line, but not its end if there was none.
	t.repeated = ""
	if !t.terminal || err != nil {
		t.printf("\n")
	}
	return line, err
}

// screen gives what the person reads at the present stage, and the line that asks them.
func (t *talk) screen(ctx context.Context) (text, prompt string, err error) {
	in := t.State.Planning
	switch in.Stage {
	case dialog.Clarify:
		heading := "The planner asks:\n"
		if later := len(in.Questions) - 1; later > 0 {
			heading = fmt.Sprintf("The planner asks (%s to follow):\n", phrase.Count(later, "question"))
		}
		return heading + plain.Prose(in.Questions[0], "  "), "Your answer (0 cancels): ", nil
	case dialog.Resolve:
		return "The planner found a conflict:\n" + plain.Prose(in.Conflict,
			"  "), "Which should hold? (0 cancels): ", nil
	case dialog.ChooseDocument:
		return plain.Documents(in.Offer.Candidates), "Plan from which? (a number, m for more, 0 cancels): ", nil
	}
	offer, err := t.Offer(ctx)
	verb := "Commit"
	if t.thenRun {
		verb = "Run"
	}
	prompt = verb + " this plan? (y, numbers to pick tasks, m for more, 0 cancels): "
	if in.Widen {
		prompt = verb + " the plan with these dependencies? (y or n): "
	}
	text = plain.Offer(&offer)
	if t.terminal {
		text += "To change it, tell the planner what is wrong, or type e to edit the tasks.\n"
	}
	return text, prompt, err
}

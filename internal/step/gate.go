package step

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/format"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/plan"
	"pawl/internal/spec"
	"pawl/internal/workspace"
)

// gate makes the batch's commits on top of the tip and checks the last of
// them. It stops short of a task that conflicts or that a hook rejects; if that
// is the first, the result says why.
func (p *Performer) gate(ctx context.Context, job *Job, result *event.Result) error {
	allowGC := p.Repo.HoldOffGC(ctx)
	defer allowGC()
	tip := job.At
	var due trial
	var known []string
	for i := range job.Entries {
		entry := &job.Entries[i]
		merged, conflicts, err := p.apply(ctx, entry.Work, tip.Tree)
		if err != nil {
			return err
		}
		var made gitid.Rev
		if len(conflicts) == 0 {
			made, err = p.commit(ctx, job, entry, tip, merged)
		}
		rejected, byHook := errors.AsType[*workspace.HookError](err)
		if err != nil && !byHook {
			return err
		}
		if made.IsZero() {
			if i > 0 {
				break
			}
			if result.Conflicts = conflicts; byHook {
				result.Hook = p.Redactor.String(fmt.Sprintf("%s said:\n%s", rejected.Hook, rejected.Output))
			}
			return p.sendBack(ctx, job, result)
		}
		if known, err = p.stillPassed(ctx, job, entry, made.Tree); err != nil {
			return err
		}
		due.Own = append(due.Own, without(entry.Own, known)...)
		due.Others = append(due.Others, without(entry.Others, known)...)
		tip, result.Landings = made, append(result.Landings, event.Landing{Task: entry.Task, Rev: made})
	}
	if err := p.Repo.SetRef(ctx, job.refs().Gate(), tip.Commit); err != nil {
		return err
	}
	allowGC()
	due.Own = without(due.Own, known)
	due.Others = without(due.Others, slices.Concat(known, due.Own))
	due.work, due.proven, due.alone = event.Change{Base: job.At, Head: tip}, true, len(result.Landings) == 1
	if err := p.try(ctx, job, due, result); err != nil {
		return err
	}
	if result.Checks = notable(result.Checks); due.alone && len(event.Blocking(result.Checks)) > 0 {
		return p.sendBack(ctx, job, result)
	}
	return nil
}

// sendBack gives the batch's first task its work on the tip, to mend there.
func (p *Performer) sendBack(ctx context.Context, job *Job, result *event.Result) error {
	defer p.Repo.HoldOffGC(ctx)()
	tree, _, err := p.applyForBuilder(ctx, job.Entries[0].Work, job.At.Tree)
	if err != nil {
		return err
	}
	result.Work, err = p.rebased(ctx, job.refs().Work(job.Batch[0]), job.At, tree)
	return err
}

// without gives the distinct commands that are not among known.
func without(commands, known []string) []string {
	seen := make(map[string]bool, len(known))
	for _, command := range known {
		seen[command] = true
	}
	var rest []string
	for _, command := range commands {
		if !seen[command] {
			seen[command], rest = true, append(rest, command)
		}
	}
	return rest
}

// notable drops the output of checks that passed, which nobody will read.
func notable(runs []event.CheckRun) []event.CheckRun {
	for i := range runs {
		if runs[i].Outcome == event.Passed {
			runs[i].Output = ""
		}
	}
	return runs
}

// stillPassed gives the checks that need no second run, because the tree
// differs from the one that passed them only in plan and spec bookkeeping.
func (p *Performer) stillPassed(ctx context.Context, job *Job, entry *core.Entry, tree gitid.Tree) ([]string, error) {
	if len(entry.Passed) == 0 {
		return nil, nil
	}
	changes, err := p.Repo.Diff(ctx, entry.Work.Head.Tree, tree)
	if err != nil || slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path != job.Spec && !InPlan(job.Plan.Files, c.Path) }) {
		return nil, err
	}
	return entry.Passed, nil
}

// commit makes the task's one commit: its code, its progress and its spec upkeep.
func (p *Performer) commit(ctx context.Context, job *Job, entry *core.Entry, tip gitid.Rev, tree gitid.Tree) (gitid.Rev, error) {
	tree, err := p.bookkeep(ctx, job, entry, tree)
	if err != nil {
		return gitid.Rev{}, err
	}
	message := p.message(job, entry)
	if entry.Parent != "" {
		return p.Repo.CommitAsUser(ctx, tree, message.String(), tip.Commit, entry.Parent)
	}
	text := message.String()
	if hooked, err := p.Pool.HasHooks(ctx); err != nil {
		return gitid.Rev{}, err
	} else if hooked {
		ws, err := p.Pool.AcquireForChecks(ctx, tip)
		if err != nil {
			return gitid.Rev{}, err
		}
		defer ws.Release()
		if tree, text, err = ws.RunHooks(ctx, tip, tree, text, p.Config.Timeouts.Check); err != nil {
			return gitid.Rev{}, err
		}
		text = message.restoredIn(p.Redactor.String(text))
	}
	return p.Repo.CommitAsUser(ctx, tree, text, tip.Commit)
}

func (p *Performer) bookkeep(ctx context.Context, job *Job, entry *core.Entry, tree gitid.Tree) (gitid.Tree, error) {
	files := map[string][]byte{}
	if !entry.SpecEdit.IsZero() && job.Spec != "" {
		current, err := p.readSpec(ctx, job, tree)
		if err != nil {
			return "", err
		} else if current != nil {
			files[job.Spec] = spec.Apply(current, entry.SpecEdit)
		}
	}
	if entry.Progress != nil {
		marked, err := format.Record(p.Repo.FS(ctx, tree), job.Plan, []plan.Progress{*entry.Progress})
		if err != nil {
			return "", fmt.Errorf("recording %s in the plan: %w", entry.Task, err)
		}
		for name, content := range marked {
			files[name] = content
		}
	}
	return p.Repo.WriteFiles(ctx, tree, files)
}

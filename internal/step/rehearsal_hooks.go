package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/safe"
	"pawl/internal/workspace"
)

// Bounds on the change that hooks are shown, and on the commits whose subjects are taken as examples.
const (
	sampledFiles   = 24
	sampledCommits = 50
	exampleCommits = 5
)

// subjectPrefix finds what a convention puts before a subject's words: "fix(ui): ", "[core] " or "ABC-12 ".
var subjectPrefix = regexp.MustCompile(`^(?:\[[^\]]+\]:? |\S+: |\S*\d\S* )+`)

// hooksPart commits a sample of the project's files, with the message that task would get.
func (p *Performer) hooksPart(task core.Entry) part {
	task.Origin = event.FromPlan
	task.Task, task.Title = cmp.Or(task.Task, "project/1"), cmp.Or(task.Title, "Update the project")
	msg := p.message(&Job{Job: core.Job{Run: event.RunStarted{Run: "rehearsal"}}}, &task)
	this := part{name: "hooks " + msg.subject, need: needHook}
	this.try = func(ctx context.Context, p *Performer, at gitid.Rev) (*partFailure, error) {
		if hooked, err := p.Pool.HasHooks(ctx); err != nil || !hooked {
			return nil, err
		}
		defer p.Repo.HoldOffGC(ctx)()
		parent, err := p.withoutSample(ctx, at)
		if err != nil {
			return nil, err
		}
		failed, err := p.commitThroughHooks(ctx, parent, at, msg)
		if failed == nil {
			return nil, err
		}
		if failed.subjectFix == "" && !failed.timedOut() {
			// A hook that dislikes the sample must not hide a later one that dislikes the subject.
			empty, err := p.commitThroughHooks(ctx, at, at, msg)
			if err != nil {
				return nil, err
			}
			if empty != nil && empty.subjectFix != "" {
				failed = empty
			}
		}
		failed.retry = this
		return failed, nil
	}
	return this
}

// withoutSample gives a parent for the rehearsal's commit. It lacks one file of each kind in each top folder, so
// that adding them back gives the hooks staged files to look at. It picks the files that changed last, which the
// hooks are the likeliest to accept.
func (p *Performer) withoutSample(ctx context.Context, at gitid.Rev) (gitid.Rev, error) {
	changed, err := p.Repo.Exec(ctx, git.Call{Args: []string{
		"log", fmt.Sprintf("--max-count=%d", sampledCommits), "--format=", "--name-only", "-z", "--root",
		"--no-renames", "--no-show-signature", "--no-relative", "--diff-filter=AM", string(at.Commit), "--",
	}})
	if err != nil {
		return gitid.Rev{}, err
	}
	sample, kinds := map[string]git.Entry{}, map[string]bool{}
	for _, name := range changed.Fields() {
		kind := path.Ext(name)
		if top, _, nested := strings.Cut(name, "/"); nested {
			kind += "/" + top
		}
		if kinds[kind] || len(sample) == sampledFiles {
			continue
		}
		entry, err := p.Repo.Lookup(ctx, at.Tree, name)
		if err != nil {
			return gitid.Rev{}, err
		}
		if entry.Mode == git.ModeFile || entry.Mode == git.ModeExecutable {
			sample[name], kinds[kind] = git.Entry{}, true
		}
	}
	tree, err := p.Repo.Put(ctx, at.Tree, sample)
	if err != nil {
		return gitid.Rev{}, err
	}
	return p.Repo.Commit(tree, "Before the rehearsed commit", at.Commit)
}

// commitThroughHooks runs the hooks on the change from parent to at, as the gate would.
func (p *Performer) commitThroughHooks(ctx context.Context, parent, at gitid.Rev, msg message) (*partFailure, error) {
	var failed *partFailure
	timeout := p.Config.Timeouts.Check
	try := func(ws *workspace.Workspace) (*failure, error) {
		failed = nil
		_, _, err := ws.RunHooks(ctx, parent, at.Tree, msg.String(), timeout, msg.rewordings()...)
		rejected, ok := errors.AsType[*workspace.HookError](err)
		if !ok {
			return nil, err
		}
		failed = &partFailure{
			CheckRun: event.CheckRun{Outcome: event.Failed, Output: rejected.Output},
			what:     "the " + rejected.Hook + " hook",
		}
		if failed.timedOut() {
			return nil, nil
		}
		aboutMessage, err := ws.ReadsMessage(ctx, rejected, timeout)
		switch {
		case err != nil:
		case aboutMessage:
			failed.subjectFix, err = p.subjectFix(ctx, ws, parent, at, msg)
		default:
			failed.unseen, err = ws.RejectsUnseen(ctx, rejected, timeout)
		}
		return &failure{output: rejected.Output}, err
	}
	err := p.tryWithRetry(ctx, trial{name: "hooks", at: at, try: try})
	return failed, err
}

// subjectFix gives the setting that makes the hooks accept a subject, if the user's own commits show one that does.
func (p *Performer) subjectFix(
	ctx context.Context, ws *workspace.Workspace, parent, at gitid.Rev, msg message,
) (string, error) {
	count := fmt.Sprintf("--max-count=%d", exampleCommits)
	subjects, err := p.Repo.Run(ctx,
		"log", count, "--no-merges", "--no-show-signature", "--format=%s", string(at.Commit))
	if err != nil {
		return "", err
	}
	timeout := p.Config.Timeouts.Check
	for subject := range strings.Lines(subjects) {
		prefix := subjectPrefix.FindString(subject)
		if prefix == "" {
			continue
		}
		example := message{subject: prefix + msg.title(), trailers: msg.trailers}
		_, _, err := ws.RunHooks(ctx, parent, at.Tree, example.String(), timeout, example.rewordings()...)
		if err == nil {
			template := safe.Word(prefix + "{title}")
			return "run `pawl config set commit.subject " + template + "`, which the hook accepts", nil
		}
		if _, rejected := errors.AsType[*workspace.HookError](err); !rejected {
			return "", err
		}
	}
	return fmt.Sprintf("it rejects the subject %q; run `pawl config set commit.subject 'PREFIX {title}'` "+
		"with the form that it asks for (--yes leaves subjects to the builders)", msg.subject), nil
}

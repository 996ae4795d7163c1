package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/proc"
)

const (
	messageFile = ".git/COMMIT_EDITMSG"
	preCommit   = "pre-commit"
)

// HookError is a commit that one of the user's hooks rejected.
type HookError struct{ Hook, Output string }

func (e *HookError) Error() string {
	return fmt.Sprintf("the %s hook rejected the commit:\n%s", e.Hook, e.Output)
}

// hook is a hook's name and the arguments that `git commit -m` gives it.
type hook struct {
	name string
	args []string
	// configured are git's arguments for the hooks that the user's config, not a file, sets for this event.
	configured []string
}

func (p *Pool) findHooks() ([]hook, error) {
	in, err := p.inherited()
	if err != nil {
		return nil, err
	}
	var found []hook
	for _, h := range []hook{
		{name: preCommit},
		{name: "prepare-commit-msg", args: []string{messageFile, "message"}},
		{name: "commit-msg", args: []string{messageFile}},
	} {
		settings, err := p.repo.ConfiguredHooks(p.ctx, h.name)
		if err != nil {
			return nil, err
		}
		for _, setting := range settings {
			h.configured = append(h.configured, "-c", setting)
		}
		info, err := os.Stat(filepath.Join(in.hooksDir, h.name))
		if len(settings) > 0 || err == nil && !info.IsDir() && info.Mode()&0o111 != 0 {
			found = append(found, h)
		}
	}
	return found, nil
}

// HasHooks reports whether `git commit` in the user's checkout would run a hook
// before committing. It looks once.
func (p *Pool) HasHooks(ctx context.Context) (bool, error) {
	hooks, err := p.hooks()
	return len(hooks) > 0, errors.Join(err, ctx.Err())
}

// RunHooks stages tree on parent and runs the user's commit hooks, confined and each within timeout. If the hooks
// reject message, they are offered each of rewordings in turn. It returns the tree and the message as they left
// them, or a *HookError.
func (w *Workspace) RunHooks(
	ctx context.Context, parent gitid.Rev, tree gitid.Tree, message string, timeout time.Duration, rewordings ...string,
) (gitid.Tree, string, error) {
	hooks, err := w.pool.hooks()
	if err != nil || len(hooks) == 0 {
		return tree, message, err
	}
	if err := w.stageCommit(ctx, parent, tree); err != nil {
		return "", "", err
	}
	run := hookRun{workspace: w, timeout: timeout}
	if run.hookFiles, err = w.bringHooks(hooks); err != nil {
		return "", "", err
	}
	if hooks[0].name == preCommit {
		if err := run.one(ctx, hooks[0]); err != nil {
			return "", "", err
		}
		hooks = hooks[1:]
	}
	if message, err = run.firstAccepted(ctx, hooks, append([]string{message}, rewordings...)); err != nil {
		return "", "", err
	}
	tree, err = w.hookedTree(ctx, tree, run.borrowed)
	return tree, message, err
}

func (w *Workspace) stageCommit(ctx context.Context, parent gitid.Rev, tree gitid.Tree) error {
	staged, err := w.pool.repo.Commit(tree, "Staged for hooks", parent.Commit)
	if err != nil {
		return err
	}
	if err := w.Checkout(ctx, staged); err != nil {
		return err
	}
	return w.repairGitDir(ctx, parent.Commit)
}

// hookRun is the hooks at work on one commit.
type hookRun struct {
	hookFiles
	workspace *Workspace
	timeout   time.Duration
}

func (r hookRun) one(ctx context.Context, h hook) error {
	output, ok, err := r.workspace.run(ctx, r.workspace.hookHost(), proc.Command{
		Args: slices.Concat(
			[]string{"git", "-c", "core.hooksPath=" + r.dir}, h.configured,
			[]string{"hook", "run", h.name, "--"}, h.args,
		),
		Env:     []string{"GIT_EDITOR=:", "GIT_INDEX_FILE=.git/index"},
		Timeout: r.timeout,
	})
	if err == nil && !ok {
		return &HookError{Hook: h.name, Output: output}
	}
	return err
}

// firstAccepted gives the first of the messages that the hooks accept, as they left it, or else the first rejection.
func (r hookRun) firstAccepted(ctx context.Context, hooks []hook, messages []string) (string, error) {
	var first error
	for _, message := range messages {
		err := r.offer(ctx, hooks, message)
		if err == nil {
			return r.workspace.hookedMessage()
		}
		if _, rejected := errors.AsType[*HookError](err); !rejected {
			return "", err
		}
		first = cmp.Or(first, err)
	}
	return "", first
}

func (r hookRun) offer(ctx context.Context, hooks []hook, message string) error {
	err := ensureFile(filepath.Join(r.workspace.Dir, messageFile), strings.TrimRight(message, "\n")+"\n")
	for _, h := range hooks {
		if err != nil {
			break
		}
		err = r.one(ctx, h)
	}
	return err
}

// ReadsMessage reports whether the hook that has just made a rejection looks at the commit's
// message: without the message's file, such a hook answers differently.
func (w *Workspace) ReadsMessage(ctx context.Context, rejection *HookError, timeout time.Duration) (bool, error) {
	hooks, err := w.pool.hooks()
	i := slices.IndexFunc(hooks, func(h hook) bool { return h.name == rejection.Hook })
	if err != nil || i < 0 || rejection.Hook == preCommit {
		return false, err
	}
	run := hookRun{workspace: w, timeout: timeout}
	if run.hookFiles, err = w.bringHooks(hooks); err != nil {
		return false, err
	}
	if err := os.RemoveAll(filepath.Join(w.Dir, messageFile)); err != nil {
		return false, err
	}
	err = run.one(ctx, hooks[i])
	if again, rejected := errors.AsType[*HookError](err); rejected {
		return again.Output != rejection.Output, nil
	}
	return true, err
}

func (w *Workspace) hookedMessage() (string, error) {
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return "", err
	}
	data, err := root.ReadFile(messageFile)
	if err := errors.Join(err, root.Close()); err != nil {
		return "", err
	}
	message := strings.TrimSpace(string(data))
	if message == "" {
		return "", &HookError{Hook: "commit-msg", Output: "the hooks left the commit message empty"}
	}
	return message, nil
}

// hookedTree takes every rewritten file, but a new one only if a hook staged it, and none that is among borrowed.
func (w *Workspace) hookedTree(ctx context.Context, before gitid.Tree, borrowed []string) (gitid.Tree, error) {
	after, err := w.Snapshot(ctx)
	if err != nil || after == before {
		return after, err
	}
	changes, err := w.pool.repo.Diff(ctx, before, after)
	if err != nil {
		return "", err
	}
	listed, err := w.agentView().git(ctx, "ls-files", "-z")
	if err != nil {
		return "", err
	}
	staged, litter := listed.Fields(), map[string]git.Entry{}
	for _, change := range changes {
		_, isStaged := slices.BinarySearch(staged, change.Path)
		isBorrowed := slices.ContainsFunc(borrowed, func(name string) bool { return overlap(name, change.Path) })
		if isBorrowed || !isStaged && change.Old.IsZero() {
			litter[change.Path] = change.Old
		}
	}
	return w.pool.repo.Put(ctx, after, litter)
}

var (
	number = regexp.MustCompile(`\d+`)
	// mayWantFile matches a silent hook too: it may test for a file that the plan creates.
	mayWantFile = regexp.MustCompile(`(?i)^\s*$|no such file|not found|missing|not exist|no rule to make|ENOENT`)
)

// SameComplaint compares two outputs of a hook, apart from times, process ids and the like.
func SameComplaint(a, b string) bool {
	return number.ReplaceAllString(a, "0") == number.ReplaceAllString(b, "0")
}

// RejectsUnseen reports whether the hook that has just made a rejection looked at neither the files nor what is
// staged: in an empty folder, with an index that cannot be read, such a hook answers the same.
// So does one that lacks a file, but a builder may supply that.
func (w *Workspace) RejectsUnseen(ctx context.Context, rejection *HookError, timeout time.Duration) (bool, error) {
	hooks, err := w.pool.hooks()
	i := slices.IndexFunc(hooks, func(h hook) bool { return h.name == rejection.Hook })
	if err != nil || i < 0 || mayWantFile.MatchString(rejection.Output) {
		return false, err
	}
	files, err := w.bringHooks(hooks)
	if err != nil {
		return false, err
	}
	empty, err := os.MkdirTemp(w.Temp, "empty")
	if err != nil {
		return false, err
	}
	output, ok, err := w.run(ctx, w.hookHost(), proc.Command{
		Args: slices.Concat(
			[]string{"git", "-C", empty, "-c", "core.hooksPath=" + files.dir}, hooks[i].configured,
			[]string{"hook", "run", rejection.Hook, "--"}, hooks[i].args,
		),
		Env: []string{
			"GIT_EDITOR=:", "GIT_INDEX_FILE=" + os.DevNull,
			"GIT_DIR=" + filepath.Join(w.Dir, ".git"), "GIT_WORK_TREE=" + empty,
		},
		Timeout: timeout,
	})
	return !ok && SameComplaint(output, rejection.Output), err
}

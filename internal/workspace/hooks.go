package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/proc"
)

const messageFile = ".git/COMMIT_EDITMSG"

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
		{name: "pre-commit"}, {name: "prepare-commit-msg", args: []string{messageFile, "message"}}, {name: "commit-msg", args: []string{messageFile}},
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

// RunHooks stages tree on parent and runs the user's commit hooks, confined and
// each within timeout. It returns the tree and message as they left them, or a *HookError.
func (w *Workspace) RunHooks(ctx context.Context, parent gitid.Rev, tree gitid.Tree, message string, timeout time.Duration) (gitid.Tree, string, error) {
	hooks, err := w.pool.hooks()
	if err != nil || len(hooks) == 0 {
		return tree, message, err
	}
	if err := w.stageCommit(ctx, parent, tree, message); err != nil {
		return "", "", err
	}
	for _, h := range hooks {
		if err := w.runHook(ctx, h, timeout); err != nil {
			return "", "", err
		}
	}
	if message, err = w.hookedMessage(); err != nil {
		return "", "", err
	}
	tree, err = w.hookedTree(ctx, tree)
	return tree, message, err
}

func (w *Workspace) stageCommit(ctx context.Context, parent gitid.Rev, tree gitid.Tree, message string) error {
	staged, err := w.pool.repo.Commit(tree, "Staged for hooks", parent.Commit)
	if err != nil {
		return err
	}
	if err := w.Checkout(ctx, staged); err != nil {
		return err
	}
	if err := w.repairGitDir(ctx, parent.Commit); err != nil {
		return err
	}
	return ensureFile(filepath.Join(w.Dir, messageFile), strings.TrimRight(message, "\n")+"\n")
}

func (w *Workspace) runHook(ctx context.Context, h hook, timeout time.Duration) error {
	in, err := w.pool.inherited()
	if err != nil {
		return err
	}
	output, ok, err := w.run(ctx, proc.Command{
		Args:    slices.Concat([]string{"git", "-c", "core.hooksPath=" + in.hooksDir}, h.configured, []string{"hook", "run", h.name, "--"}, h.args),
		Env:     []string{"GIT_EDITOR=:", "GIT_INDEX_FILE=.git/index"},
		Timeout: timeout,
	})
	if err == nil && !ok {
		return &HookError{Hook: h.name, Output: output}
	}
	return err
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

// hookedTree takes every rewritten file, but a new one only if a hook staged it.
func (w *Workspace) hookedTree(ctx context.Context, before gitid.Tree) (gitid.Tree, error) {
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
		if _, found := slices.BinarySearch(staged, change.Path); !found && change.Old.IsZero() {
			litter[change.Path] = git.Entry{}
		}
	}
	return w.pool.repo.Put(ctx, after, litter)
}

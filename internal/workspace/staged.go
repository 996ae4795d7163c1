package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// agentView is the workspace as its own .git has it staged.
func (w *Workspace) agentView() view {
	v := w.view()
	v.index = filepath.Join(w.Dir, ".git", indexFile)
	return v
}

// followStaging tracks the ignored files that the agent's own index does, and no
// others. The files alone cannot show a `git add -f` or a `git rm --cached`.
func (w *Workspace) followStaging(ctx context.Context) error {
	v, agent := w.view(), w.agentView()
	staged, err := os.Lstat(agent.index)
	if err != nil || !staged.Mode().IsRegular() {
		return nil //nolint:nilerr // Without an index nothing is staged.
	}
	if private, err := os.Stat(v.index); err == nil && mirrors(staged, private) {
		return nil
	}
	wanted, err := agent.trackedIgnored(ctx)
	if err != nil {
		return ctx.Err() // nor in one that is ruined
	}
	tracked, err := v.trackedIgnored(ctx)
	if err != nil {
		return err
	}
	added := slices.DeleteFunc(missingFrom(tracked, wanted), func(name string) bool {
		file := filepath.Join(w.Dir, name)
		info, err := os.Lstat(file)
		return err != nil || !info.Mode().IsRegular() || realPath(file) != file
	})
	return errors.Join(
		v.withPaths(ctx, missingFrom(wanted, tracked), "update-index", "--force-remove"),
		v.withPaths(ctx, added, "update-index", "--add", "--replace"),
	)
}

func (v view) trackedIgnored(ctx context.Context) ([]string, error) {
	listed, err := v.git(ctx, "ls-files", "--cached", "--ignored", "--exclude-standard", "-z")
	return listed.Fields(), err
}

// missingFrom gives the names that a sorted list lacks.
func missingFrom(sorted, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	})
}

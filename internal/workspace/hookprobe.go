package workspace

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"pawl/internal/proc"
)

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

package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"pawl/internal/gitid"
	"pawl/internal/proc"
)

const outputLimit = 16 << 10

// SetupError is a set-up command that failed.
type SetupError struct{ Command, Output string }

func (e *SetupError) Error() string {
	return fmt.Sprintf("the set-up command `%s` failed:\n%s", e.Command, e.Output)
}

// DetectSetup returns the command that installs a project's dependencies
// exactly as its lock files say, or "" if it has none that pawl knows.
func DetectSetup(fsys fs.FS) string {
	entries, _ := fs.ReadDir(fsys, ".") // what cannot be listed has no lock file
	has := func(names ...string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return slices.Contains(names, entry.Name()) })
	}
	var commands []string
	switch {
	case has("pnpm-lock.yaml"):
		commands = append(commands, "pnpm install --frozen-lockfile")
	case has("bun.lock", "bun.lockb"):
		commands = append(commands, "bun install --frozen-lockfile")
	case has("yarn.lock") && has(".yarnrc.yml"):
		commands = append(commands, "yarn install --immutable")
	case has("yarn.lock"):
		commands = append(commands, "yarn install --frozen-lockfile")
	case has("package-lock.json", "npm-shrinkwrap.json"):
		commands = append(commands, "npm ci")
	}
	if has("uv.lock") {
		commands = append(commands, "uv sync --frozen")
	}
	return strings.Join(commands, " && ")
}

// isLockFile also knows the files that a hand-written set-up command is likely to read.
func isLockFile(name string) bool {
	switch name {
	case "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "bun.lockb", "go.sum", "packages.lock.json", "gradle.lockfile", "Package.resolved":
		return true
	}
	return strings.HasSuffix(name, ".lock") || strings.HasPrefix(name, "requirements") && strings.HasSuffix(name, ".txt")
}

// recipe is how a tree is set up. Its stamp is "" if there is nothing to do.
type recipe struct {
	command, stamp string
	copies         []string
}

func (w *Workspace) recipeFor(ctx context.Context, tree gitid.Tree) (recipe, error) {
	sources, err := w.pool.sources()
	if err != nil {
		return recipe{}, err
	}
	target, err := w.layoutOf(ctx, tree)
	if err != nil {
		return recipe{}, err
	}
	r := recipe{command: w.pool.opts.Setup, copies: sources.paths}
	if r.command == "auto" {
		r.command = ""
		if target.lockFiles != "" {
			r.command = DetectSetup(w.pool.repo.FS(ctx, tree))
		}
	}
	if r.command != "" || len(r.copies) > 0 {
		r.stamp = fmt.Sprintf("%x", sha256.Sum256([]byte(r.command+"\x00"+sources.versions+"\x00"+target.lockFiles)))
	}
	return r, ctx.Err()
}

// expireSetup forgets the set-up once the workspace has held other lock files,
// since whoever changed them may have installed from them.
func (w *Workspace) expireSetup(ctx context.Context, tree gitid.Tree) error {
	if w.state.Stamp == "" {
		return nil
	}
	// A recipe that cannot be read must not fail a snapshot; setUp will report it.
	if r, err := w.recipeFor(ctx, tree); err == nil && r.stamp == w.state.Stamp {
		return nil
	}
	w.state.Stamp = ""
	return w.save()
}

func (w *Workspace) setUp(ctx context.Context) error {
	if err := w.expireSetup(ctx, w.at.Tree); err != nil || w.state.Stamp != "" {
		return err
	}
	r, err := w.recipeFor(ctx, w.at.Tree)
	if err != nil || r.stamp == "" {
		return err
	}
	err = w.notePlaced(ctx, func() error {
		if err := w.copyIn(r.copies); err != nil || r.command == "" {
			return err
		}
		return w.runSetup(ctx, r.command)
	})
	if err == nil {
		w.state.Stamp = r.stamp
	}
	if err := errors.Join(err, w.save()); err != nil {
		return err
	}
	return w.switchTo(ctx, w.at)
}

func (w *Workspace) runSetup(ctx context.Context, command string) error {
	if w.pool.opts.Setup == "auto" {
		w.pool.notify("setting up workspaces with: " + command)
	}
	output, ok, err := w.run(ctx, proc.Command{Args: proc.Shell(command), Timeout: w.pool.opts.SetupTimeout})
	if err == nil && !ok {
		return &SetupError{Command: command, Output: output}
	}
	return err
}

// run runs one of the user's commands, confined, and returns what it printed.
func (w *Workspace) run(ctx context.Context, cmd proc.Command) (output string, ok bool, err error) {
	tail := proc.NewTail(outputLimit)
	cmd.Stdout, cmd.Stderr = tail, tail
	exit, err := proc.Run(ctx, w.Host(nil), cmd)
	if err == nil {
		err = ctx.Err()
	}
	output = tail.String()
	if exit.Ending == proc.TimedOut {
		output += fmt.Sprintf("\n[timed out after %s]", cmd.Timeout)
	}
	return output, exit.OK(), err
}

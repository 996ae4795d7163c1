package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"pawl/internal/proc"
)

const stderrLimit = 16 << 10

// Call is a one-shot git command.
type Call struct {
	Args []string
	// Dir defaults to the repository's Root.
	Dir string
	// Env holds NAME=value pairs, and Config key=value settings for this call only.
	Env, Config []string
	Stdin       string

	stdout  io.Writer // replaces Output.Stdout
	timeout time.Duration
}

// Output is what a command printed.
type Output struct{ Stdout, Stderr string }

// Text is the standard output without its final newline.
func (o Output) Text() string { return strings.TrimSuffix(o.Stdout, "\n") }

// Fields splits the output of a command that was given -z.
func (o Output) Fields() []string {
	return strings.FieldsFunc(o.Stdout, func(r rune) bool { return r == 0 })
}

// LocationVariables names the environment variables that would point git at
// another repository, index or checkout than the one it is run in.
func LocationVariables() []string {
	return []string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
		"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_SHALLOW_FILE",
		"GIT_GRAFT_FILE", "GIT_QUARANTINE_PATH", "GIT_CONFIG",
	}
}

// Run runs a git command in Root and returns its output without the final newline.
func (r *Repo) Run(ctx context.Context, args ...string) (string, error) {
	out, err := r.Exec(ctx, Call{Args: args})
	return out.Text(), err
}

// Exec runs a git command. The output is valid even if the command failed.
func (r *Repo) Exec(ctx context.Context, call Call) (Output, error) {
	if call.Dir == "" {
		call.Dir = r.home()
	}
	return execute(ctx, call)
}

func execute(ctx context.Context, call Call) (Output, error) {
	var stdout strings.Builder
	stderr := proc.NewTail(stderrLimit)
	cmd := call.command()
	cmd.Stdout, cmd.Stderr = &stdout, stderr
	if call.stdout != nil {
		cmd.Stdout = call.stdout
	}
	exit, err := proc.Run(ctx, proc.Direct, cmd)
	out := Output{Stdout: stdout.String(), Stderr: stderr.String()}
	switch {
	case err != nil:
		return out, startError(err)
	case exit.OK():
		return out, nil
	case ctx.Err() != nil:
		return out, ctx.Err()
	}
	return out, &commandError{command: call.Args[0], exit: exit, stderr: out.Stderr}
}

func startError(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot run git; is it installed, and does the folder exist? %w", err)
	}
	return fmt.Errorf("cannot run git: %w", err)
}

// command applies the rules that hold for every git process pawl starts.
func (c Call) command() proc.Command {
	args := []string{"git"}
	for _, setting := range append(standingSettings(), c.Config...) {
		args = append(args, "-c", setting)
	}
	env := []string{"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1"}
	env = append(env, c.Env...)
	unset := slices.DeleteFunc(LocationVariables(), func(name string) bool {
		return slices.ContainsFunc(c.Env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
	})
	cmd := proc.Command{Args: append(args, c.Args...), Dir: c.Dir, Env: env, Unset: unset, Timeout: c.timeout}
	if c.Stdin != "" {
		cmd.Stdin = strings.NewReader(c.Stdin)
	}
	return cmd
}

func standingSettings() []string {
	return []string{
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false",
		"core.fsync=objects,reference", "core.quotePath=false", "core.warnAmbiguousRefs=false",
		// Hooks that are set in config ignore core.hooksPath. These are the events that pawl's commands fire.
		"hook.post-index-change.enabled=false", "hook.reference-transaction.enabled=false",
		"hook.post-merge.enabled=false", "hook.pre-push.enabled=false",
		// The user's own gc may hold these locks for a moment.
		"core.filesRefLockTimeout=1000", "core.packedRefsTimeout=5000", "reftable.lockTimeout=5000",
	}
}

package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"pawl/internal/gitid"
)

// The author and committer of every scratch commit.
const (
	scratchName  = "pawl"
	scratchEmail = "pawl@localhost"
	scratchDate  = "946684800 +0000"
)

// Commit makes one of pawl's own scratch commits. It is unsigned, and the same arguments always give the same id.
// It cannot be cancelled, since it is how work is saved after a cancellation.
func (r *Repo) Commit(tree gitid.Tree, message string, parents ...gitid.Commit) (gitid.Rev, error) {
	call := commitCall(tree, message, parents)
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		call.Env = append(call.Env, role+"_NAME="+scratchName, role+"_EMAIL="+scratchEmail, role+"_DATE="+scratchDate)
	}
	out, err := r.Exec(context.Background(), call)
	if err != nil {
		return gitid.Rev{}, err
	}
	return gitid.Rev{Commit: gitid.Commit(out.Text()), Tree: tree}, nil
}

func commitCall(tree gitid.Tree, message string, parents []gitid.Commit) Call {
	args := []string{"commit-tree", string(tree)}
	for _, parent := range parents {
		args = append(args, "-p", string(parent))
	}
	return Call{Args: args, Config: []string{"i18n.commitEncoding=UTF-8"}, Stdin: storedMessage(message)}
}

// storedMessage ends in one newline, and holds no NUL, which git refuses.
func storedMessage(message string) string {
	return strings.TrimRight(strings.ReplaceAll(message, "\x00", ""), "\n") + "\n"
}

// CommitAsUser makes a commit with the user's identity, signed if they sign
// theirs. It fails with ErrNoIdentity or ErrSigning rather than do less.
func (r *Repo) CommitAsUser(
	ctx context.Context, tree gitid.Tree, message string, parents ...gitid.Commit,
) (gitid.Rev, error) {
	return r.commitAsUser(ctx, tree, commitCall(tree, message, parents))
}

// CommitAgain is CommitAsUser with the author of another commit, as a rebase keeps it.
func (r *Repo) CommitAgain(
	ctx context.Context, original gitid.Commit, tree gitid.Tree, message string, parent gitid.Commit,
) (gitid.Rev, error) {
	const author = "--format=GIT_AUTHOR_NAME=%an%nGIT_AUTHOR_EMAIL=%ae%nGIT_AUTHOR_DATE=%aI"
	variables, err := r.Run(ctx, "rev-list", "--max-count=1", "--no-commit-header", "--encoding=UTF-8",
		author, string(original), "--")
	if err != nil {
		return gitid.Rev{}, err
	}
	call := commitCall(tree, message, []gitid.Commit{parent})
	call.Env = strings.Split(variables, "\n")
	return r.commitAsUser(ctx, tree, call)
}

func (r *Repo) commitAsUser(ctx context.Context, tree gitid.Tree, call Call) (gitid.Rev, error) {
	config, err := r.Config(ctx)
	if err != nil {
		return gitid.Rev{}, err
	}
	signed := config.Signs()
	if signed {
		call.Args, call.timeout = append(call.Args, "-S"), r.signTimeout
	}
	out, err := r.Exec(ctx, call)
	switch {
	case err == nil:
		return gitid.Rev{Commit: gitid.Commit(out.Text()), Tree: tree}, nil
	case strings.Contains(out.Stderr, "identity unknown") || strings.Contains(out.Stderr, "empty ident"):
		err = fmt.Errorf("%w: %w", ErrNoIdentity, err)
	case signed && ctx.Err() == nil && !errors.Is(err, syscall.ENOSPC) && !strings.Contains(out.Stderr, "not a valid"):
		err = fmt.Errorf("%w: %w", ErrSigning, err)
	}
	return gitid.Rev{}, err
}

// ProbeCommit proves that CommitAsUser works, with a commit that no ref names.
func (r *Repo) ProbeCommit(ctx context.Context, at gitid.Rev) error {
	defer r.HoldOffGC(ctx)() // gc removes empty object folders under a writer
	r.forgetConfig()
	_, err := r.CommitAsUser(ctx, at.Tree, "pawl: test of identity and signing", at.Commit)
	return err
}

// Message returns a commit's message without its final newline.
func (r *Repo) Message(ctx context.Context, commit gitid.Commit) (string, error) {
	contents, err := r.readObject(ctx, kindCommit, string(commit))
	_, message, _ := strings.Cut(string(contents), "\n\n")
	return strings.TrimSuffix(message, "\n"), err
}

// Parents returns a commit's parents in order.
func (r *Repo) Parents(ctx context.Context, commit gitid.Commit) ([]gitid.Commit, error) {
	contents, err := r.readObject(ctx, kindCommit, string(commit))
	headers, _, _ := strings.Cut(string(contents), "\n\n")
	var parents []gitid.Commit
	for line := range strings.SplitSeq(headers, "\n") {
		if id, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, gitid.Commit(id))
		}
	}
	return parents, err
}

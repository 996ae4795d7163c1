package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"pawl/internal/gitid"
)

const scratchIdentity = "pawl <pawl@localhost> 946684800 +0000"

// authorship is a commit's author and committer, as its header gives them.
type authorship struct{ author, committer string }

// Commit makes one of pawl's own scratch commits. It is unsigned, and the same
// arguments always give the same id.
func (r *Repo) Commit(tree gitid.Tree, message string, parents ...gitid.Commit) (gitid.Rev, error) {
	return r.writeCommit(tree, authorship{scratchIdentity, scratchIdentity}, message, parents)
}

func (r *Repo) writeCommit(tree gitid.Tree, by authorship, message string, parents []gitid.Commit) (gitid.Rev, error) {
	text := "tree " + string(tree) + "\n"
	for _, parent := range parents {
		text += "parent " + string(parent) + "\n"
	}
	text += "author " + by.author + "\ncommitter " + by.committer + "\n\n" + storedMessage(message)
	id, err := write(r, func(w *writer) (string, error) { return w.add(kindCommit, []byte(text)), nil })
	if err != nil {
		return gitid.Rev{}, err
	}
	return gitid.Rev{Commit: gitid.Commit(id), Tree: tree}, nil
}

// storedMessage ends in one newline, and holds no NUL, which git refuses.
func storedMessage(message string) string {
	return strings.TrimRight(strings.ReplaceAll(message, "\x00", ""), "\n") + "\n"
}

// CommitAsUser makes a commit with the user's identity, signed if they sign
// theirs. It fails with ErrNoIdentity or ErrSigning rather than do less.
func (r *Repo) CommitAsUser(ctx context.Context, tree gitid.Tree, message string, parents ...gitid.Commit) (gitid.Rev, error) {
	if user := r.user.Load(); user != nil {
		now := time.Now()
		date := fmt.Sprintf(" %d %s", now.Unix(), now.Format("-0700"))
		return r.writeCommit(tree, authorship{user.author + date, user.committer + date}, strings.ToValidUTF8(message, "?"), parents)
	}
	config, err := r.Config(ctx)
	if err != nil {
		return gitid.Rev{}, err
	}
	call := Call{Args: []string{"commit-tree", string(tree)}, Config: []string{"i18n.commitEncoding=UTF-8"}, Stdin: storedMessage(message)}
	for _, parent := range parents {
		call.Args = append(call.Args, "-p", string(parent))
	}
	signed := config.Signs()
	if signed {
		call.Args, call.timeout = append(call.Args, "-S"), r.signTimeout
	}
	out, err := r.Exec(ctx, call)
	switch {
	case err == nil:
		made := gitid.Rev{Commit: gitid.Commit(out.Text()), Tree: tree}
		if !signed && os.Getenv("GIT_AUTHOR_DATE")+os.Getenv("GIT_COMMITTER_DATE") == "" {
			r.learnUser(ctx, made.Commit)
		}
		return made, nil
	case strings.Contains(out.Stderr, "identity unknown") || strings.Contains(out.Stderr, "empty ident"):
		err = fmt.Errorf("%w: %w", ErrNoIdentity, err)
	case signed && ctx.Err() == nil && !errors.Is(err, syscall.ENOSPC) && !strings.Contains(out.Stderr, "not a valid"):
		err = fmt.Errorf("%w: %w", ErrSigning, err)
	}
	return gitid.Rev{}, err
}

// learnUser notes whom git named in a commit, so that the next needs no process.
func (r *Repo) learnUser(ctx context.Context, commit gitid.Commit) {
	contents, err := readObjects(ctx, r, kindCommit, commit)
	person := func(header string) string {
		_, rest, _ := strings.Cut(string(contents[0]), "\n"+header+" ")
		return rest[:strings.IndexByte(rest, '>')+1]
	}
	if err == nil {
		r.user.Store(&authorship{person("author"), person("committer")})
	}
}

// ProbeCommit proves that CommitAsUser works, with a commit that no ref names.
func (r *Repo) ProbeCommit(ctx context.Context, at gitid.Rev) error {
	defer r.HoldOffGC(ctx)() // gc removes empty object folders under a writer
	r.forgetConfig()
	r.user.Store(nil)
	_, err := r.CommitAsUser(ctx, at.Tree, "pawl: test of identity and signing", at.Commit)
	return err
}

// Message returns a commit's message without its final newline.
func (r *Repo) Message(ctx context.Context, commit gitid.Commit) (string, error) {
	contents, err := readObjects(ctx, r, kindCommit, commit)
	_, message, _ := strings.Cut(string(contents[0]), "\n\n")
	return strings.TrimSuffix(message, "\n"), err
}

// Parents returns a commit's parents in order.
func (r *Repo) Parents(ctx context.Context, commit gitid.Commit) ([]gitid.Commit, error) {
	contents, err := readObjects(ctx, r, kindCommit, commit)
	headers, _, _ := strings.Cut(string(contents[0]), "\n\n")
	var parents []gitid.Commit
	for line := range strings.SplitSeq(headers, "\n") {
		if id, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, gitid.Commit(id))
		}
	}
	return parents, err
}

// Package git reads and writes a repository by running git. Objects are read, and refs written, through long-lived
// children. No call runs the user's hooks, and only FastForward touches their checkout.
package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	oldestMajor, oldestMinor = 2, 38
	defaultSignTimeout       = 20 * time.Second
)

// Repo is an open repository. It is safe for concurrent use.
type Repo struct {
	// Root is the top of the checkout, or "" in a bare repository.
	Root string
	// Dir is the git directory that all worktrees share.
	Dir string
	// Prefix is the opened folder relative to Root, with no final slash; "" at the top.
	Prefix string
	// ObjectFormat is "sha1" or "sha256".
	ObjectFormat string

	ownDir      string // this worktree's git directory
	reftable    bool   // whether refs are kept in a reftable, and not in files
	signTimeout time.Duration
	reader      *batch
	refWriter   *batch
	gc          gcClaim
	diffs       *lru.Cache[treePair, []Change]
	listings    *lru.Cache[string, Output]

	configMu sync.Mutex
	config   Config
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	// --show-toplevel comes last because it fails where there is no checkout.
	// A git that has no reftable does not know --show-ref-format, and prints it back.
	out, err := execute(ctx, Call{Dir: dir, Args: []string{
		"rev-parse", "--is-inside-work-tree", "--show-object-format", "--path-format=absolute",
		"--git-common-dir", "--git-dir", "--show-ref-format", "--show-prefix", "--show-toplevel",
	}})
	lines := strings.Split(out.Text(), "\n")
	noCheckout := len(lines) >= 5 && lines[0] == "false"
	switch {
	case noCheckout:
		lines = append(lines[:5], "", "")
	case strings.Contains(out.Stderr, "not a git repository"):
		return nil, fmt.Errorf("%s is %w; go to your project's folder, or run `git init`", dir, ErrNotRepository)
	case err != nil:
		return nil, err
	case len(lines) != 7:
		_, err := CheckVersion(ctx)
		unclear := fmt.Errorf("cannot tell where the repository at %q lies: git said %q", dir, out.Stdout)
		return nil, errors.Join(unclear, err)
	}
	r := &Repo{
		ObjectFormat: lines[1], Dir: lines[2], ownDir: lines[3], reftable: lines[4] == "reftable",
		Prefix: strings.TrimSuffix(lines[5], "/"), Root: lines[6],
		signTimeout: defaultSignTimeout,
	}
	if r.diffs, err = lru.New[treePair, []Change](rememberedDiffs); err != nil {
		return nil, err
	}
	if r.listings, err = lru.New[string, Output](rememberedListings); err != nil {
		return nil, err
	}
	r.reader = r.newBatch("cat-file", "--batch-command", "--buffer")
	// The reflog keeps from gc what a ref held earlier, which a ledger may still name.
	r.refWriter = r.newBatch("update-ref", "--create-reflog", "-m", "pawl", "--stdin", "-z")
	return r, nil
}

// Close ends the repository's long-lived children.
func (r *Repo) Close() {
	r.reader.close()
	r.refWriter.close()
}

// CheckVersion returns git's version, with an error if pawl cannot work with it.
func CheckVersion(ctx context.Context) (string, error) {
	out, err := execute(ctx, Call{Args: []string{"version"}})
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(out.Text(), "git version ")
	return version, supported(version)
}

func supported(version string) error {
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		return fmt.Errorf("cannot read git's version from %q: %w", version, err)
	}
	if major < oldestMajor || major == oldestMajor && minor < oldestMinor {
		return fmt.Errorf("git %s is too old; install %d.%d or later", version, oldestMajor, oldestMinor)
	}
	return nil
}

// OwnDir is the git directory of the opened worktree. It is Dir, except in a linked one.
func (r *Repo) OwnDir() string { return r.ownDir }

// home is where commands run.
func (r *Repo) home() string {
	if r.Root == "" {
		return r.ownDir
	}
	return r.Root
}

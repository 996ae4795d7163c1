package step

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pawl/internal/agent/kinds"
	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/redact"
	"pawl/internal/secret"
)

// maxSecretFileBytes bounds a file that is read for its secrets. A larger one is data, not credentials.
const maxSecretFileBytes = 1 << 20

// Secrets are those that this machine knows.
type Secrets struct {
	// Redactor hides them.
	Redactor *redact.Redactor

	repo *git.Repo
	// uncommitted finds the secrets that the starting commit does not hold.
	uncommitted *redact.Redactor
	// unwanted finds what may not be committed: those, and the placeholder of one that was removed.
	unwanted *redact.Redactor
}

// FindSecrets gathers the secrets of the environment, the agents' settings, the
// copied files and the checkout's untracked .env files. A value that the
// starting commit holds may land again, and is hidden only if it looks like a real key.
// A zero start stands for the checkout's HEAD.
func FindSecrets(ctx context.Context, repo *git.Repo, cfg *config.Config, start gitid.Rev) (Secrets, error) {
	found := secret.InEnvironment(os.Environ())
	for _, name := range cfg.AgentNames() {
		found = append(found, secret.InEnvironment(kinds.Env(cfg.AgentSpec(name, repo.Root)))...)
	}
	keys := slices.DeleteFunc(slices.Clone(found), func(s secret.Secret) bool { return !looksLikeKey(s.Value) })
	untracked, err := repo.Untracked(ctx)
	if err != nil {
		return Secrets{}, err
	}
	checkout := os.DirFS(repo.Root)
	files := slices.Concat(envFiles(checkout, untracked), copiedFiles(checkout, cfg.Copy))
	for _, name := range distinct(files) {
		found = append(found, secretsInFile(checkout, name)...)
	}
	found, err = withoutCommitted(ctx, repo, start, found)
	if err != nil {
		return Secrets{}, err
	}
	unwanted := append(slices.Clip(found), secret.Secret{Value: event.RemovedSecret})
	return Secrets{
		Redactor: redact.New(slices.Concat(found, keys)),
		repo:     repo, uncommitted: redact.New(found), unwanted: redact.New(unwanted),
	}, nil
}

// looksLikeKey is false for a word such as "postgres", whose redaction would shred ordinary text.
func looksLikeKey(value string) bool {
	const shortestKey = 12
	return len(value) >= shortestKey && strings.ContainsAny(value, "0123456789")
}

// envFiles picks the .env files among the untracked entries, and at the top of each untracked folder.
func envFiles(checkout fs.FS, untracked []string) []string {
	var names []string
	for _, name := range untracked {
		folder, isFolder := strings.CutSuffix(name, "/")
		if !isFolder {
			names = append(names, name)
			continue
		}
		entries, _ := fs.ReadDir(checkout, folder) // what pawl cannot read, its agents cannot either
		for _, entry := range entries {
			names = append(names, path.Join(folder, entry.Name()))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !secret.IsEnvFile(name) })
}

// copiedFiles gives the files that `copy` matches, and those in a copied folder
// whose names suggest credentials. Errors are left for the copying to report.
func copiedFiles(checkout fs.FS, patterns []string) []string {
	var names []string
	for _, pattern := range patterns {
		matches, _ := doublestar.Glob(checkout, path.Clean(pattern), doublestar.WithNoFollow())
		for _, match := range matches {
			_ = fs.WalkDir(checkout, match, func(name string, entry fs.DirEntry, err error) error {
				switch {
				case err != nil:
				case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "site-packages"}, entry.Name()):
					return fs.SkipDir
				case name == match, secret.MayHoldSecrets(name):
					names = append(names, name)
				}
				return nil
			})
		}
	}
	return names
}

func secretsInFile(checkout fs.FS, name string) []secret.Secret {
	info, err := fs.Stat(checkout, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSecretFileBytes {
		return nil
	}
	content, err := fs.ReadFile(checkout, name)
	if err != nil || slices.Contains(content, 0) {
		return nil
	}
	return secret.InFile(name, content)
}

func withoutCommitted(
	ctx context.Context, repo *git.Repo, start gitid.Rev, secrets []secret.Secret,
) ([]secret.Secret, error) {
	if start.IsZero() {
		head, found, err := repo.Resolve(ctx, "HEAD")
		if err != nil || !found {
			return secrets, err
		}
		start = head
	}
	var values []string
	for _, s := range secrets {
		values = append(values, s.Value)
	}
	committed, err := repo.Holds(ctx, start.Tree, distinct(values))
	return slices.DeleteFunc(secrets, func(s secret.Secret) bool { return committed[s.Value] }), err
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

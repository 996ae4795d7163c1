package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/git"
	"pawl/internal/sandbox"
)

// maxUsable bounds a sandbox's rules, in a checkout where ignored files are scattered among the source.
const maxUsable = 500

// userFiles sorts the files of the user's checkout into two kinds. Source is what
// a workspace has its own version of, and must use that version of. The rest is
// local to the checkout: installed dependencies, and what git ignores unless it is build output.
type userFiles struct {
	// roots are the checkout and, if that is a linked worktree, the main one.
	roots []string
	// tops maps the top of each part of a checkout to its kind. The nearest top above a path decides.
	tops map[string]fileKind
	// usable lists the local paths that checks may read.
	usable []string
}

type fileKind int

const (
	outside   fileKind = iota // in no checkout
	source                    // tracked, built, or not there at all
	untracked                 // source that no commit holds
	local
)

func (p *Pool) findUserFiles() (*userFiles, error) {
	user := &userFiles{tops: map[string]fileKind{}}
	for _, root := range checkoutsOf(p.repo) {
		if err := user.add(p.ctx, p.repo, sandbox.Resolve(root)); err != nil {
			return nil, err
		}
	}
	user.tops[sandbox.Resolve(p.repo.Dir)] = local
	user.usable = user.findUsable()
	return user, nil
}

// checkoutsOf gives the main checkout first. A repository may have neither.
func checkoutsOf(repo *git.Repo) []string {
	var roots []string
	main := filepath.Dir(repo.Dir)
	// A bare repository has no index.
	if main != repo.Root && filepath.Base(repo.Dir) == ".git" && exists(filepath.Join(repo.Dir, "index")) {
		roots = append(roots, main)
	}
	if repo.Root != "" {
		roots = append(roots, repo.Root)
	}
	return roots
}

func (u *userFiles) add(ctx context.Context, repo *git.Repo, root string) error {
	list := func(options ...string) ([]string, error) {
		args := append([]string{"ls-files", "-z", "--others", "--directory", "--exclude-standard"}, options...)
		out, err := repo.Exec(ctx, git.Call{Dir: root, Args: args})
		return out.Fields(), err
	}
	others, err := list()
	if err != nil {
		return err
	}
	ignored, err := list("--ignored")
	if err != nil {
		return err
	}
	// In a repository of the home folder, what is untracked is everything else that the user has.
	home := os.Getenv("HOME")
	holdsHome := home != "" && sandbox.Within(sandbox.Resolve(home), root)
	for _, name := range others {
		path := filepath.Join(root, name)
		u.tops[path] = untracked
		if holdsHome || holdsDependencies(path) {
			u.tops[path] = local
		}
	}
	u.roots = append(u.roots, root)
	u.tops[root] = source
	u.addIgnored(root, ignored, holdsHome)
	return nil
}

// findUsable puts folders first, and the shallowest of them, since that is where dependencies are installed.
func (u *userFiles) findUsable() []string {
	var folders, files []string
	for path, kind := range u.tops {
		// Python would run the bytecode of a source file that it cannot read.
		if kind != local || filepath.Base(path) == "__pycache__" {
			continue
		}
		// A symlink is left out: its target decides.
		switch info, err := os.Lstat(path); {
		case err != nil:
		case info.IsDir():
			folders = append(folders, path)
		case info.Mode().IsRegular():
			files = append(files, path)
		}
	}
	byDepth := func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")), cmp.Compare(a, b))
	}
	slices.SortFunc(folders, byDepth)
	slices.SortFunc(files, byDepth)
	usable := slices.Concat(folders, files)
	return usable[:min(len(usable), maxUsable)]
}

// kindOf takes a path without symlinks.
func (u *userFiles) kindOf(path string) fileKind {
	for ; path != "/"; path = filepath.Dir(path) {
		if kind, ok := u.tops[path]; ok {
			return kind
		}
	}
	return outside
}

// sourceName gives the name, from the checkout's root, of the source that a path leads to.
func (u *userFiles) sourceName(path string) (name string, kind fileKind, ok bool) {
	path = sandbox.Resolve(path)
	kind = u.kindOf(path)
	if kind != source && kind != untracked {
		return "", kind, false
	}
	// A worktree may lie in another, so the innermost one counts.
	var root string
	for _, candidate := range u.roots {
		if sandbox.Within(path, candidate) && len(candidate) > len(root) {
			root = candidate
		}
	}
	name, err := filepath.Rel(root, path)
	return name, kind, err == nil
}

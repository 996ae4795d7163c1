package step

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

// globs match paths from the repository's root.
type globs []string

func (g globs) match(name string) bool {
	return slices.ContainsFunc(g, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// filesOnDisk lists the files under root that match, ignored ones too. It enters only
// the given folders and those that match, and no other repository or installed package.
func filesOnDisk(root string, folders map[string]bool, patterns globs) []string {
	var found []string
	// The callback gives no error: a folder that cannot be read is one that the agent cannot read either.
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, name == ".", folders[name] && entry.IsDir():
		case !entry.IsDir():
			if patterns.match(name) {
				found = append(found, name)
			}
		case !patterns.match(name), entry.Name() == "node_modules", isRepository(filepath.Join(root, name)):
			return fs.SkipDir
		}
		return nil
	})
	return found
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// listing is every file of a tree, by path.
type listing map[string]git.Entry

func (p *Performer) listFiles(ctx context.Context, tree gitid.Tree) (listing, error) {
	return p.Repo.Find(ctx, tree, func(_ string, mode git.Mode) bool {
		return mode != git.ModeDir && mode != git.ModeSubmodule
	})
}

func (l listing) folders() map[string]bool {
	folders := map[string]bool{}
	for name := range l {
		for dir := path.Dir(name); dir != "." && !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return folders
}

func (p *Performer) readEntry(ctx context.Context, entry git.Entry) (fileState, error) {
	if entry.IsZero() {
		return fileState{}, nil
	}
	content, err := p.Repo.ReadBlob(ctx, entry.ID)
	if entry.Mode == git.ModeSymlink {
		return fileState{fs.ModeSymlink, string(content)}, err
	}
	return regularFile(fs.FileMode(entry.Mode), content), err
}

// ignoredInCheckout reads the files of the user's checkout that match and that git ignores.
func (p *Performer) ignoredInCheckout(
	ctx context.Context, folders map[string]bool, patterns globs,
) (map[string]fileState, error) {
	files := map[string]fileState{}
	if p.Repo.Root == "" {
		return files, nil
	}
	names := filesOnDisk(p.Repo.Root, folders, patterns)
	if len(names) == 0 {
		return files, nil
	}
	// It exits 1 when none is ignored.
	ignored, _ := p.Repo.Exec(ctx, git.Call{
		Args: []string{"check-ignore", "-z", "--stdin"}, Stdin: strings.Join(names, "\x00") + "\x00",
	})
	for _, name := range ignored.Fields() {
		source := filepath.Join(p.Repo.Root, name)
		info, err := os.Stat(source)
		switch {
		case err != nil: // a broken link
		case info.IsDir():
			files[name] = fileState{fs.ModeSymlink, source}
		case info.Mode().IsRegular():
			content, err := os.ReadFile(source)
			if err != nil {
				return nil, err
			}
			files[name] = regularFile(info.Mode(), content)
		}
	}
	return files, ctx.Err()
}

var (
	// markdownImport is how CLAUDE.md and GEMINI.md take in another file.
	markdownImport = regexp.MustCompile(`(?:^|\s)@([^\s#]+)`)
	// settingCommand is a hook's command, or a list of instructions, in JSON or TOML.
	settingCommand = regexp.MustCompile(`(?:command|args|instructions\w*)"?\s*[:=]\s*("(?:\\.|[^"\\])*"|\[[^\]]*\])`)
	pathWord       = regexp.MustCompile(`[\w./-]+`)
	variable       = regexp.MustCompile(`\$\{?\w+\}?`)
)

// mentions gives the paths that an agent's file may take in or run.
func mentions(name, content string) []string {
	var paths []string
	if ext := path.Ext(name); ext == ".json" || ext == ".jsonc" || ext == ".toml" {
		for _, match := range settingCommand.FindAllStringSubmatch(content, -1) {
			for _, word := range pathWord.FindAllString(variable.ReplaceAllString(match[1], ""), -1) {
				paths = append(paths, path.Join(".", word))
			}
		}
		return paths
	}
	for _, match := range markdownImport.FindAllStringSubmatch(content, -1) {
		paths = append(paths, path.Join(path.Dir(name), strings.TrimRight(match[1], ".,;:)")))
	}
	return paths
}

package git

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"pawl/internal/gitid"
)

// Put returns the tree with paths set, or deleted where the Entry is zero.
// Folders come and go with their files. The tree "" is the empty one.
func (r *Repo) Put(ctx context.Context, tree gitid.Tree, entries map[string]Entry) (gitid.Tree, error) {
	var edits treeEdits
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if entry := entries[name]; entry.IsZero() {
			edits.remove(name)
		} else {
			edits.set(name, entry)
		}
	}
	return r.edit(ctx, tree, &edits)
}

// WriteFiles returns the tree with files given new content, or deleted where
// that is nil. An existing file keeps its mode.
func (r *Repo) WriteFiles(ctx context.Context, tree gitid.Tree, files map[string][]byte) (gitid.Tree, error) {
	names := slices.Sorted(maps.Keys(files))
	existing, err := r.LookupAll(ctx, tree, names)
	if err != nil {
		return "", err
	}
	var edits treeEdits
	for _, name := range names {
		switch mode := existing[name].Mode; {
		case files[name] == nil:
			edits.remove(name)
		case mode == ModeExecutable || mode == ModeSymlink:
			edits.write(name, mode, files[name])
		default:
			edits.write(name, ModeFile, files[name])
		}
	}
	return r.edit(ctx, tree, &edits)
}

// treeEdits are commands for git fast-import. Removals go first, so that a file can take the place of a folder.
type treeEdits struct {
	paths               []string
	removals, additions strings.Builder
}

func (e *treeEdits) remove(name string) {
	e.paths = append(e.paths, name)
	fmt.Fprintf(&e.removals, "D %s\n", quotePath(name))
}

func (e *treeEdits) set(name string, entry Entry) {
	e.paths = append(e.paths, name)
	fmt.Fprintf(&e.additions, "M %o %s %s\n", entry.Mode, entry.ID, quotePath(name))
}

func (e *treeEdits) write(name string, mode Mode, content []byte) {
	e.paths = append(e.paths, name)
	fmt.Fprintf(&e.additions, "M %o inline %s\ndata %d\n%s\n", mode, quotePath(name), len(content), content)
}

var pathEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func quotePath(name string) string { return `"` + pathEscapes.Replace(name) + `"` }

// editScript edits a tree within a commit, and asks for the tree's id. The reset keeps the ref from being made.
const editScript = `commit refs/pawl/edit
committer ` + scratchName + ` <` + scratchEmail + `> ` + scratchDate + `
data 0
M 040000 %s ""
%s%sls ""

reset refs/pawl/edit

done
`

// edit stores an edited tree. It uses fast-import, which reads only the folders that change and, unlike mktree, syncs
// what it writes.
func (r *Repo) edit(ctx context.Context, tree gitid.Tree, edits *treeEdits) (gitid.Tree, error) {
	if len(edits.paths) == 0 && tree != "" {
		return tree, nil
	}
	for _, name := range edits.paths {
		if !storable(name) {
			return "", fmt.Errorf("%q is not a path that git can store", name)
		}
	}
	out, err := r.Exec(ctx, Call{
		Args:   []string{"fast-import", "--quiet", "--done"},
		Config: []string{"core.ignoreCase=false"},
		Stdin:  fmt.Sprintf(editScript, r.orEmpty(tree), &edits.removals, &edits.additions),
	})
	if err != nil {
		return "", err
	}
	id, isTree := strings.CutPrefix(strings.TrimSpace(out.Stdout), "040000 tree ")
	if !isTree {
		return "", fmt.Errorf("git fast-import printed %q instead of a tree", out.Stdout)
	}
	return gitid.Tree(id), nil
}

func storable(name string) bool {
	// Unlike io/fs, git allows names that are not UTF-8.
	return name != "." && fs.ValidPath(strings.ToValidUTF8(name, "?")) && !strings.Contains(name, "\x00") &&
		!strings.Contains("/"+strings.ToLower(name)+"/", "/.git/")
}

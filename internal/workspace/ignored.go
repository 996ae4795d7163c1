package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

// Ignored is a file or folder that an agent wrote and that no snapshot takes.
type Ignored struct {
	Path string
	// Rule is the ignore rule that hides it, as source:line:pattern, or else byproductRule.
	// It is "" for a path in a submodule.
	Rule string
	// Work is set for a file that is not a dependency, a cache or a build's output.
	Work bool
}

// IgnoredRef names the ref that keeps the ignored work that goes with the edits on another ref.
// It lies apart from a run's refs, since it must outlast them.
func IgnoredRef(edits gitid.Ref) gitid.Ref {
	return "refs/pawl/ignored/" + gitid.Ref(strings.TrimPrefix(string(edits), "refs/pawl/"))
}

// KeepIgnored lists what the last Snapshot left out, work first, and puts that work on ref, in a commit of those
// files alone. Earlier edits in submodules stay on the ref, since RestoreIgnored does not bring them back.
func (w *Workspace) KeepIgnored(ctx context.Context, ref gitid.Ref) ([]Ignored, error) {
	work, output, err := w.findIgnored(ctx)
	if err != nil {
		return nil, err
	}
	repo := w.pool.repo
	earlier, existed, err := repo.Resolve(ctx, string(ref))
	if err != nil {
		return nil, err
	}
	tree, carried, err := w.storeIgnored(ctx, earlier.Tree, work)
	if err != nil {
		return nil, err
	}
	switch {
	case tree != "":
		err = w.keepOn(ctx, ref, tree)
	case existed:
		err = repo.DeleteRefs(ctx, ref)
	}
	if err != nil {
		return nil, err
	}
	work = slices.Compact(slices.Sorted(slices.Values(append(work, carried...))))
	return w.explain(ctx, work, output)
}

func (w *Workspace) keepOn(ctx context.Context, ref gitid.Ref, tree gitid.Tree) error {
	kept, err := w.pool.repo.Commit(tree, "Ignored files and edits in submodules, which do not land")
	if err != nil {
		return err
	}
	if err := errors.Join(w.pool.repo.ClearLocks(ref), w.pool.repo.SetRef(ctx, ref, kept.Commit)); err != nil {
		return err
	}
	w.state.Ignored = tree
	return w.save()
}

// RestoreIgnored writes back the files that KeepIgnored put on ref, but for those that are here already.
func (w *Workspace) RestoreIgnored(ctx context.Context, ref gitid.Ref) error {
	kept, found, err := w.pool.repo.Resolve(ctx, string(ref))
	if err != nil || !found {
		return err
	}
	v, names, err := w.scratchView(ctx, kept.Tree)
	if err != nil {
		return err
	}
	missing := slices.DeleteFunc(names, func(name string) bool { return w.inSubmodule(name) || !w.isFree(name) })
	return v.withPaths(ctx, missing, "checkout-index")
}

// isFree reports whether a file can be made at a path without replacing anything.
func (w *Workspace) isFree(name string) bool {
	for above := name; above != "."; above = path.Dir(above) {
		if full := filepath.Join(w.Dir, above); exists(full) && (above == name || !isFolder(full)) {
			return false
		}
	}
	return true
}

// findIgnored gives the files that look like work, and the other paths that are in no snapshot.
func (w *Workspace) findIgnored(ctx context.Context) (work, output []string, err error) {
	for _, sub := range w.modules {
		edited, err := sub.view.git(ctx, "ls-files", "--modified", "-z")
		if err != nil {
			return nil, nil, err
		}
		for _, name := range edited.Fields() {
			work = append(work, path.Join(sub.path, name))
		}
	}
	untracked, err := w.untracked(ctx)
	if err != nil {
		return nil, nil, err
	}
	written := append(slices.DeleteFunc(untracked, w.isPlaced), w.addedToPlaced()...)
	if len(written) == 0 {
		return work, nil, nil
	}
	tracked, err := w.view().git(ctx, "ls-files", "-z")
	if err != nil {
		return nil, nil, err
	}
	s := w.newClassifier(tracked.Fields())
	for _, name := range written {
		found := slices.DeleteFunc(s.workIn(name), w.repeatsCopied)
		if len(found) == 0 {
			output = append(output, name)
		}
		work = append(work, found...)
	}
	return work, output, nil
}

// addedToPlaced lists what is new in the folders that were placed, but for those of dependencies and output.
func (w *Workspace) addedToPlaced() (added []string) {
	folders := slices.DeleteFunc(slices.Clone(w.state.Placed), func(name string) bool {
		return !strings.HasSuffix(name, "/") || w.isInstalled(name) || w.isOutputFolder(path.Clean(name))
	})
	if len(folders) == 0 {
		return nil
	}
	all := w.readInventory()
	for _, folder := range folders {
		if files, known := all[folder]; known {
			extra, _ := w.compare(folder, files)
			for _, full := range extra {
				added = append(added, strings.TrimPrefix(full, w.Dir+"/"))
			}
		}
	}
	return added
}

// repeatsCopied reports whether a file is one that copy brought in, under another name. Those often hold secrets.
func (w *Workspace) repeatsCopied(name string) bool {
	sources, _ := w.pool.sources() // without them nothing was copied
	full := filepath.Join(w.Dir, name)
	return slices.ContainsFunc(sources.paths, func(source string) bool {
		return sameContent(full, filepath.Join(w.pool.repo.Root, source))
	})
}

func sameContent(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA != nil || errB != nil || !first.Mode().IsRegular() || first.Size() != second.Size() || first.Size() == 0 {
		return false
	}
	one, errA := os.ReadFile(a)
	other, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(one, other)
}

func (w *Workspace) inSubmodule(name string) bool {
	return slices.ContainsFunc(w.modules, func(sub module) bool { return strings.HasPrefix(name, sub.path+"/") })
}

// storeIgnored makes a tree of the work and of the files in submodules that are carried over from an earlier tree.
// It gives "" if there are none of either.
func (w *Workspace) storeIgnored(
	ctx context.Context, earlier gitid.Tree, work []string,
) (tree gitid.Tree, carried []string, err error) {
	v, names, err := w.scratchView(ctx, earlier)
	if err != nil {
		return "", nil, err
	}
	var outdated []string
	for _, name := range names {
		if w.inSubmodule(name) {
			carried = append(carried, name)
		} else {
			outdated = append(outdated, name)
		}
	}
	present := slices.DeleteFunc(slices.Clone(work), func(name string) bool {
		full, found := w.locate(name)
		return !found || isFolder(full)
	})
	if len(present)+len(carried) == 0 {
		return "", nil, nil
	}
	if err := v.withPaths(ctx, outdated, "update-index", "--force-remove"); err != nil {
		return "", nil, err
	}
	if err := v.withPaths(ctx, present, "update-index", "--add", "--replace"); err != nil {
		return "", nil, err
	}
	tree, err = v.writeTree(ctx)
	return tree, carried, err
}

// scratchView is the workspace through a new index that holds a tree, with the names in it. The tree "" is empty.
func (w *Workspace) scratchView(ctx context.Context, tree gitid.Tree) (view, []string, error) {
	v := w.view()
	v.index = w.record(scratchIndexFile)
	if err := v.dropIndex(); err != nil || tree == "" {
		return v, nil, err
	}
	if _, err := v.git(ctx, "read-tree", string(tree)); err != nil {
		return v, nil, err
	}
	listed, err := v.git(ctx, "ls-files", "-z")
	return v, listed.Fields(), err
}

// explain finds the rule that hides each path.
func (w *Workspace) explain(ctx context.Context, work, output []string) ([]Ignored, error) {
	var all []Ignored
	var asked strings.Builder
	for i, name := range slices.Concat(work, output) {
		all = append(all, Ignored{Path: name, Work: i < len(work)})
		if !w.inSubmodule(name) {
			asked.WriteString("./" + name + "\x00") // the dot keeps a name from being read as a pathspec's magic
		}
	}
	if asked.Len() == 0 {
		return all, nil
	}
	// git fails if no rule matches. The paths are then reported without their rules.
	out, _ := w.view().feed(ctx, asked.String(), "check-ignore", "--no-index", "--verbose", "-z", "--stdin")
	rules := map[string]string{}
	for fields := out.Fields(); len(fields) >= 4; fields = fields[4:] {
		source, line, pattern, name := fields[0], fields[1], fields[2], strings.TrimPrefix(fields[3], "./")
		rules[name] = source + ":" + line + ":" + pattern
		if filepath.IsAbs(source) {
			rules[name] = pattern // of the user's own settings, which are not in the workspace
		}
	}
	for i := range all {
		if !w.inSubmodule(all[i].Path) {
			all[i].Rule = cmp.Or(rules[all[i].Path], byproductRule)
		}
	}
	return all, ctx.Err()
}

// unsavedIgnored gives a tree of the ignored work in the workspace, or "" if KeepIgnored has kept all of it.
func (w *Workspace) unsavedIgnored(ctx context.Context) (gitid.Tree, error) {
	work, _, err := w.findIgnored(ctx)
	if err != nil {
		return "", err
	}
	tree, _, err := w.storeIgnored(ctx, "", work)
	if err != nil || tree == "" || w.state.Ignored == "" {
		return tree, err
	}
	changes, err := w.pool.repo.Diff(ctx, w.state.Ignored, tree)
	if err == nil && !slices.ContainsFunc(changes, func(c git.Change) bool { return !c.New.IsZero() }) {
		return "", nil
	}
	return tree, ctx.Err() // the other error is that the kept tree has been deleted
}

package workspace

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// isStray reports whether a folder is neither the tree's nor pawl's, as build output is. Nothing is heard from in there.
func (w *Workspace) isStray(current layout, folder string) bool {
	return folder != ".git" && !current.has(folder) && !w.isPlaced(folder)
}

func (w *Workspace) straysIn(current layout, folder string) (strays []string) {
	entries, _ := os.ReadDir(filepath.Join(w.Dir, folder)) // one that is missing holds nothing
	for _, entry := range entries {
		if entry.IsDir() && w.isStray(current, path.Join(folder, entry.Name())) {
			strays = append(strays, path.Join(folder, entry.Name()))
		}
	}
	return strays
}

// strays lists only the folders that were stirred, and remembers the rest.
func (w *Workspace) strays(current layout) (strays []string) {
	listed := map[string]bool{}
	for _, folder := range w.stirred(current) {
		strays, listed[folder] = append(strays, w.straysIn(current, folder)...), true
	}
	for folder, was := range w.watched {
		if !listed[folder] && current.has(folder) {
			strays = append(strays, was.strays...)
		}
	}
	return slices.DeleteFunc(strays, current.has)
}

// straysAreIgnored reports whether git ignores each stray as a whole, so that whatever is in it can stay.
func (w *Workspace) straysAreIgnored(ctx context.Context, current layout) bool {
	strays := w.strays(current)
	if len(strays) == 0 {
		return true
	}
	// The dot keeps a name from being read as a pathspec's magic.
	ignored, err := w.view().feed(ctx, "./"+strings.Join(strays, "\x00./")+"\x00", "check-ignore", "--no-index", "-z", "--stdin")
	return err == nil && len(ignored.Fields()) == len(strays)
}

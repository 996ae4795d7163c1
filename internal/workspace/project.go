package workspace

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ProjectDir gives the folder in which checks and agents run. It makes it if the commit has no file there yet.
func (w *Workspace) ProjectDir() (string, error) {
	folder := w.pool.opts.Folder
	if folder == "" {
		return w.Dir, nil
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	if err := root.MkdirAll(folder, 0o755); err != nil {
		return "", fmt.Errorf("the project's folder %s is not a folder in the workspace: %w", folder, err)
	}
	return filepath.Join(w.Dir, folder), nil
}

// isWithin reports whether a path is a folder or lies in it. The root is ".".
func isWithin(name, folder string) bool {
	return folder == "." || strings.HasPrefix(name+"/", folder+"/")
}

// manifestsFor keeps the manifests that the project in a folder may need installed: its own, those of the
// folders above it, and those of a folder that one of its own names, as in "file:../lib".
func manifestsFor(tree fs.FS, folder string, manifests []string) []string {
	if folder == "." {
		return manifests
	}
	var own []byte
	for _, name := range manifests {
		if path.Dir(name) == folder {
			content, _ := fs.ReadFile(tree, name) // what cannot be read names nothing
			own = append(own, content...)
		}
	}
	return slices.DeleteFunc(manifests, func(name string) bool {
		other := path.Dir(name)
		if isWithin(other, folder) || isWithin(folder, other) {
			return false
		}
		way, _ := filepath.Rel(folder, other) // both start at the root
		return !bytes.Contains(own, []byte(way))
	})
}

// servesMain reports whether the folder is that of the run's project, or a workspace root that installs for it.
func (p project) servesMain() bool {
	main := project{folder: p.main, tree: p.tree}
	root, isMember := main.nodeRoot()
	return p.folder == p.main || isMember && p.folder == root.folder && main.lockedNodeInstall() == ""
}

package source

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
)

// UnitsFolder gives where new units go: the preferred folder, unless that is a
// plan of another format, and else the usual one.
func UnitsFolder(fsys fs.FS, project, preferred string) string {
	if preferred == "" || IsInline(preferred) {
		return path.Join(project, unitsDir)
	}
	if p, _ := read(fsys, preferred, Options{}); p != nil && p.Format == Units || p == nil && path.Ext(preferred) == "" {
		return preferred
	}
	return path.Join(project, unitsDir)
}

// NewUnitName makes a name from a subject that the folder dir holds in none of the trees.
func NewUnitName(dir, subject string, trees ...fs.FS) string {
	name := slug(subject)
	for n := 2; slices.ContainsFunc(trees, func(fsys fs.FS) bool { return exists(fsys, path.Join(dir, name)) }); n++ {
		name = fmt.Sprintf("%s-%d", slug(subject), n)
	}
	return name
}

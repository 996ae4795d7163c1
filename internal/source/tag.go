package source

import (
	"cmp"
	"io/fs"
	"path"

	"pawl/internal/source/taskmaster"
)

// CurrentTag gives the tag that Task Master itself would use for a plan, where that is not the one that Load reads
// anyway. Otherwise, and for any other format, it gives "".
//
// Load does not ask this itself: the choice is seldom committed, and a run must keep the tag that it began with.
func CurrentTag(fsys fs.FS, name string) string {
	name = path.Clean(name)
	tag := taskmaster.ChosenTag(fsys, name)
	if SameTag(tag, "") {
		return ""
	}
	p, _ := read(fsys, name, Options{})
	// Task Master too falls back on master when the tag is gone.
	if p == nil || p.Format != taskmaster.Format || p.Tag == tag || !taskmaster.HasTag(fsys, p.Path, tag) {
		return ""
	}
	return tag
}

// SameTag reports whether two choices of a tag mean the same list of tasks.
func SameTag(a, b string) bool {
	return cmp.Or(a, taskmaster.DefaultTag) == cmp.Or(b, taskmaster.DefaultTag)
}

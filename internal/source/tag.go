package source

import (
	"cmp"
	"io/fs"
	"path"

	"github.com/tidwall/gjson"

	"pawl/internal/discovery"
)

// CurrentTag gives the tag that Task Master itself would use for a plan, where that is not the one that Load reads
// anyway. Otherwise, and for any other format, it gives "".
//
// Load does not ask this itself: the choice is seldom committed, and a run must keep the tag that it began with.
func CurrentTag(fsys fs.FS, name string) string {
	name = path.Clean(name)
	tag := chosenTag(fsys, name)
	if tag == "" || tag == defaultTag {
		return ""
	}
	p, _ := read(fsys, name, Options{})
	if p == nil || p.Format != TaskMaster || p.Tag == tag {
		return ""
	}
	// Task Master too falls back on master when the tag is gone.
	if !taskMasterLists(members(readQuietly(fsys, p.Path))).exact(tag).Exists() {
		return ""
	}
	return tag
}

// SameTag reports whether two choices of a tag mean the same list of tasks.
func SameTag(a, b string) bool { return cmp.Or(a, defaultTag) == cmp.Or(b, defaultTag) }

// chosenTag reads Task Master's own folder, the nearest one in or above name.
func chosenTag(fsys fs.FS, name string) string {
	for dir := name; fs.ValidPath(dir); dir = path.Dir(dir) {
		if own := path.Join(dir, ".taskmaster"); exists(fsys, own) {
			return cmp.Or(
				readQuietly(fsys, path.Join(own, "state.json")).Get("currentTag").Str,
				readQuietly(fsys, path.Join(own, "config.json")).Get("global.defaultTag").Str,
			)
		}
		if dir == "." {
			break
		}
	}
	return ""
}

// readQuietly gives nothing for a file that is missing or is not JSON, as Task Master does with its state.
func readQuietly(fsys fs.FS, file string) gjson.Result {
	content, _ := discovery.ReadFile(fsys, file)
	return parseJSON(file, content).root
}

package taskmaster

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/plan"
	"pawl/internal/source/jsonplan"
	"pawl/internal/source/planfile"
)

// DefaultTag also names the one list of a file that has no tags.
const DefaultTag = "master"

// listsByTag gives the task list of each tag.
func listsByTag(root gjson.Result) jsonplan.Object {
	var lists jsonplan.Object
	members := jsonplan.Members(root)
	if untagged := members.Get("tasks"); untagged.IsArray() {
		lists = append(lists, jsonplan.Member{Key: gjson.Result{Str: DefaultTag}, Value: untagged})
	}
	for _, tag := range members {
		if tasks := jsonplan.Members(tag.Value).Get("tasks"); tasks.IsArray() {
			lists = append(lists, jsonplan.Member{Key: tag.Key, Value: tasks})
		}
	}
	return lists
}

// HasTag reports whether a Task Master file has a list with this tag.
func HasTag(fsys fs.FS, file, tag string) bool {
	return listsByTag(readQuietly(fsys, file)).Exact(tag).Exists()
}

// ChosenTag gives the tag that is current in Task Master's own folder, the nearest one in or above name.
func ChosenTag(fsys fs.FS, name string) string {
	for dir := name; fs.ValidPath(dir); dir = path.Dir(dir) {
		own := path.Join(dir, ".taskmaster")
		if planfile.Exists(fsys, own) {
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
	content, _ := planfile.Read(fsys, file)
	return jsonplan.Parse(file, content).Root
}

// chooseTag falls back on master, or on the only tag that has tasks.
func chooseTag(d *jsonplan.Document, lists jsonplan.Object, tag string) string {
	var filled []string
	for _, list := range lists {
		if list.Value.Get("0").Exists() {
			filled = append(filled, list.Key.Str)
		}
	}
	switch {
	case tag != "" && !slices.Contains(filled, tag):
		d.Problems.Addf(plan.Error, d.File, 0, "tag",
			"no tasks have the tag %q; for --tag, %s", tag, planfile.FixChoice(tag, filled))
	case tag != "":
	case len(filled) == 1:
		return filled[0]
	case slices.Contains(filled, DefaultTag):
		d.Problems.Addf(plan.Warning, d.File, 0, "tag",
			"reading only the tag %s; for another, pass --tag with one of %s", DefaultTag, strings.Join(filled, ", "))
		return DefaultTag
	default:
		d.Problems.Addf(plan.Error, d.File, 0, "tag",
			"several tags have tasks; pass --tag with one of %s", strings.Join(filled, ", "))
	}
	return tag
}

package jsonplan

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"pawl/internal/plan"
	"pawl/internal/source/planfile"
)

// MarkEntries records progress in a file that lists its tasks as objects with an "id". The function list finds that
// list from the file's root, and edit gives the changes to one entry.
func MarkEntries(
	changes *planfile.Changes, file string, marks []planfile.Mark,
	list func(root gjson.Result) gjson.Result, edit func(content string, entry Object) []Splice,
) error {
	wanted := make(map[plan.TaskID]bool, len(marks))
	for _, m := range marks {
		wanted[m.Task] = true
	}
	return changes.Edit(file, func(content string) (string, error) {
		d := Parse(file, content)
		if d.Problems != nil {
			return "", d.Problems
		}
		var splices []Splice
		list(d.Root).ForEach(func(_, value gjson.Result) bool {
			entry := Members(value)
			if id := plan.TaskID(Scalar(entry.Get("id"))); wanted[id] {
				splices = append(splices, edit(content, entry)...)
				delete(wanted, id)
			}
			return len(wanted) > 0
		})
		if len(wanted) > 0 {
			return "", planfile.ErrTaskGone(file, slices.Min(slices.Collect(maps.Keys(wanted))))
		}
		return ApplySplices(content, splices), nil
	})
}

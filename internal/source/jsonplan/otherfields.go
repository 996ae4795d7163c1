package jsonplan

import (
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/source/planfile"
)

// OtherFields writes out the texts and lists under a task's own keys, such as
// "acceptance" or "steps", which often hold most of what is asked. Task must have read the task first.
func (d *Document) OtherFields(task gjson.Result) string {
	var text strings.Builder
	for _, m := range Members(task) {
		meant := d.keys[m.Key.Str]
		known := meant.key != "" && !meant.nearMiss
		// Times such as updatedAt change while the task stays the same.
		isTime := strings.HasSuffix(m.Key.Str, "At") || strings.HasSuffix(m.Key.Str, "_at")
		if !known && !isTime && (m.Value.Type == gjson.String || m.Value.Type == gjson.JSON) {
			text.WriteString(planfile.Section(planfile.OneLine(m.Key.Str), Prose(m.Value)))
		}
	}
	return text.String()
}

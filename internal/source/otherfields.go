package source

import (
	"strings"

	"github.com/tidwall/gjson"
)

// otherFields writes out the texts and lists under a task's own keys, such as
// "acceptance" or "steps", which often hold most of what is asked. d.task has seen the task.
func (d *document) otherFields(task gjson.Result) string {
	var text strings.Builder
	for _, m := range members(task) {
		meant := d.keys[m.key.Str]
		known := meant.key != "" && !meant.nearMiss
		// Times such as updatedAt change while the task stays the same.
		isTime := strings.HasSuffix(m.key.Str, "At") || strings.HasSuffix(m.key.Str, "_at")
		if !known && !isTime && (m.value.Type == gjson.String || m.value.Type == gjson.JSON) {
			text.WriteString(section(oneLine(m.key.Str), prose(m.value)))
		}
	}
	return text.String()
}

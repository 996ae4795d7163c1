package source

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/plan"
	"pawl/internal/source/checklist"
)

// progressMarks takes out of a task's text what changes as the task is done.
var progressMarks = strings.NewReplacer(markReplacements()...)

func markReplacements() []string {
	pairs := []string{"[x]", "[ ]", "[X]", "[ ]", "[~]", "[ ]", "[-]", "[ ]", "[]", "[ ]"}
	for _, status := range doneStatuses {
		pairs = append(pairs, leaveIt(status), "")
	}
	return pairs
}

// Unmarked gives text without its progress marks, and with one space wherever it has any kind of space.
func Unmarked(text string) string {
	var words []string
	for line := range strings.Lines(progressMarks.Replace(text)) {
		// A quotation that is wrapped anew has its signs elsewhere.
		words = append(words, strings.Fields(strings.TrimLeft(line, " \t>"))...)
	}
	return strings.Join(words, " ")
}

// Wording is a digest of what a task itself says. Progress marks, wrapping, line endings and the text around the task
// do not change it.
func Wording(p *plan.Plan, t *plan.Task) string {
	text := t.Title + "\n" + t.Body
	if !slices.Contains([]plan.Format{Units, Queue, TaskMaster, Ralph, Inline}, p.Format) {
		// A checklist item's title is the first line of its text, wherever that line ends.
		text = checklist.OwnText(t)
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(Unmarked(text))))
}

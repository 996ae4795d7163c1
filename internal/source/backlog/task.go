package backlog

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"pawl/internal/plan"
	"pawl/internal/source/jsonplan"
	"pawl/internal/source/planfile"
)

type taskPatterns struct{ fileName, id, status, people, number *regexp.Regexp }

var patterns = sync.OnceValue(func() taskPatterns {
	return taskPatterns{
		fileName: regexp.MustCompile(`^\pL+-\d+(\.\d+)*( - .*|-.*)?\.md$`),
		id:       regexp.MustCompile(`(?im)^id *: *["']?\pL+-\d`),
		status:   regexp.MustCompile(`(?im)^status *:`),
		people:   regexp.MustCompile(`(?m)^(assignee:|reporter:|\s*- @).*`),
		number:   regexp.MustCompile(`\d+(\.\d+)*$`),
	}
})

// isTask reports whether a file has the front matter of a task, and its name and place or its mark for the date. Plans
// and decision records have an id and a status too.
func isTask(file, content string) bool {
	front, folder := planfile.PeekFrontmatter(content), path.Dir(file)
	isInBacklog := path.Base(folder) == tasksFolder || strings.Contains(folder, "backlog")
	return patterns().id.MatchString(front) && patterns().status.MatchString(front) &&
		(isInBacklog && patterns().fileName.MatchString(path.Base(file)) || strings.Contains(front, "created_date"))
}

// task is one file.
type task struct {
	planfile.Item
	// needs and parent are ids as they were written.
	needs  []string
	parent string
	// priority, ordinal and number sort the tasks.
	priority int
	ordinal  float64
	number   []int
}

// numberOf gives the parts of the number in an id.
func numberOf(id string) (parts []int) {
	for part := range strings.SplitSeq(patterns().number.FindString(id), ".") {
		if n, err := strconv.Atoi(part); err == nil {
			parts = append(parts, n)
		}
	}
	return parts
}

// keyOf is the same for ids that Backlog.md takes as one, such as task-07, BACK-7 and 7.
func keyOf(id string) string { return fmt.Sprint(numberOf(id)) }

func readFields(file, content string) (planfile.Frontmatter, planfile.YAMLFields, plan.Problems) {
	front, problems := planfile.ParseFrontmatter(file, content)
	if problems != nil {
		return front, nil, problems
	}
	// Backlog.md takes @name without quotes, and YAML does not. The replacement keeps every position.
	text := patterns().people.ReplaceAllStringFunc(front.YAML, strings.NewReplacer("@", "_").Replace)
	fields, problems := planfile.ParseYAMLMapping(file, text, front.Line)
	return front, fields, problems
}

func readTask(fsys fs.FS, file string, known statuses) (*task, plan.Problems) {
	content, problems := planfile.Read(fsys, file)
	if problems != nil {
		return nil, problems
	}
	front, fields, problems := readFields(file, content)
	if problems != nil {
		return nil, problems
	}
	id, status := planfile.OneLine(fields.Text("id")), fields.Text("status")
	if numberOf(id) == nil {
		return nil, plan.Problems{plan.Warnf(file, 1, "id", "skipped: the file has no id; give it one such as task-12")}
	}
	title := cmp.Or(planfile.OneLine(fields.Text("title")), id)
	t := &task{needs: fields.Texts("dependencies"), parent: fields.Text("parent_task_id"), number: numberOf(id)}
	t.Task = plan.Task{
		ID: plan.TaskID(id), Title: title, Done: known.isDone(status), File: file, Line: front.Line,
		Body: planfile.TaskText(title, strings.TrimSpace(planfile.Clean(front.Body))) +
			planfile.Section("References", strings.Join(
				slices.Concat(fields.Texts("references"), fields.Texts("documentation")), "\n")),
	}
	if !t.Done && !known.isOpen(status) {
		t.Held = fmt.Sprintf("its status is %s; set it to %s to have it built", status, known.first)
	}
	t.priority, _ = jsonplan.PriorityRank(fields.Text("priority"))
	var err error
	if t.ordinal, err = strconv.ParseFloat(fields.Text("ordinal"), 64); err != nil {
		t.ordinal = math.Inf(1)
	}
	return t, nil
}

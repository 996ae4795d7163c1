package source

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/plan"
)

var storyKeys = []string{"id", "title", "description", "acceptanceCriteria", "priority", "passes", "notes", keyDependsOn, keyDependencies}

// storyList also knows stories under another name, by their "passes".
func storyList(root object) gjson.Result {
	for _, name := range []string{"stories", "tasks", "features"} {
		if list := root.get(name); !root.get("userStories").Exists() && list.IsArray() && members(list.Get("0")).get("passes").Exists() {
			return list
		}
	}
	return root.get("userStories")
}

// doneByStatus is for a story that has a "status" in place of "passes".
func doneByStatus(story, passes gjson.Result) bool {
	return !passes.Exists() && isStatus(members(story).get("status").Str, doneStatuses)
}

func readRalph(d *document, root object) *plan.Plan {
	stories := d.taskList(storyList(root), "userStories")
	tasks, ranks := make([]plan.Task, 0, len(stories)), make([]float64, 0, len(stories))
	for _, story := range stories {
		fields, ok := d.task(story, storyKeys)
		if !ok {
			continue
		}
		id, ok := d.id(story, fields)
		if !ok {
			continue
		}
		title := cmp.Or(oneLine(fields.exact("title").String()), string(id))
		tasks = append(tasks, plan.Task{
			ID: id, Title: title, File: d.file, Line: d.line(story),
			Body: taskText(title, prose(fields.exact("description"))) +
				section("Acceptance criteria", prose(fields.exact("acceptanceCriteria"))) +
				section("Notes", prose(fields.exact("notes"))) + d.otherFields(story),
			DependsOn: d.dependencies(fields.exact(keyDependencies)),
			Done:      d.passes(fields.exact("passes")) || doneByStatus(story, fields.exact("passes")),
		})
		ranks = append(ranks, d.storyPriority(fields.exact("priority")))
	}
	tasks = sortedBy(tasks, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	if !hasDependencies(tasks) {
		chain(tasks)
	}
	return &plan.Plan{Format: Ralph, Tasks: tasks}
}

func (d *document) passes(value gjson.Result) bool {
	if !isTrue(value) && value.Type != gjson.Null && !strings.EqualFold(value.String(), "false") {
		d.fail(value, "passes", "expected true or false; write false for a story that is still to do")
	}
	return isTrue(value)
}

func isTrue(value gjson.Result) bool { return strings.EqualFold(value.String(), "true") }

// storyPriority is lowest for the story to build first. Beside numbers it takes
// P1 and the like, and the words that Task Master uses.
func (d *document) storyPriority(value gjson.Result) float64 {
	text := strings.ToLower(scalar(value))
	if text == "" {
		return math.Inf(1)
	}
	if rank, ok := priorityRank(text); ok {
		return float64(rank)
	}
	priority, err := strconv.ParseFloat(strings.TrimPrefix(text, "p"), 64)
	if err != nil {
		d.fail(value, "priority", "%q is not a priority; write a number, lowest first", text)
	}
	return priority
}

func markStory(content string, story object) []splice {
	if isTrue(story.get("passes")) {
		return nil
	}
	return []splice{setMember(content, story, "passes", "true")}
}

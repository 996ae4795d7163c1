// Package ralph is the source for Ralph's prd.json: a list of user stories, each with "passes".
package ralph

import (
	"cmp"
	"io/fs"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/plan"
	"pawl/internal/source/jsonplan"
	"pawl/internal/source/planfile"
)

// Format names these plans.
const Format plan.Format = "ralph"

var storyKeys = []string{
	"id", "title", "description", "acceptanceCriteria", "priority", "passes", "notes",
	jsonplan.KeyDependsOn, jsonplan.KeyDependencies,
}

// Source implements source.Source.
type Source struct{}

// About describes the source.
func (Source) About() planfile.About {
	return planfile.About{Formats: []plan.Format{Format}, FolderFiles: []string{"prd.json"}, Rank: 50}
}

// Candidates looks where Ralph's scripts keep the file.
func (Source) Candidates(fsys fs.FS) []string {
	return planfile.Glob(fsys, "prd.json", "scripts/ralph/prd.json", "tasks/prd.json")
}

// Recognises takes a file with a list of stories.
func (Source) Recognises(target *planfile.Target) bool { return storyList(target.Root).Exists() }

// Load reads the stories.
func (Source) Load(target *planfile.Target) (*plan.Plan, plan.Problems) {
	d := jsonplan.Parse(target.Path, target.Content)
	p := &plan.Plan{Format: Format, Tasks: readStories(d)}
	planfile.PlaceInFile(p, target)
	return p, d.Problems
}

// Mark sets "passes" to true.
func (Source) Mark(changes *planfile.Changes, p *plan.Plan, marks []planfile.Mark) error {
	return jsonplan.MarkEntries(changes, p.Path, marks, storyList, markStory)
}

// storyList finds "userStories", or else a list under another name whose first item has "passes".
func storyList(root gjson.Result) gjson.Result {
	top := jsonplan.Members(root)
	if list := top.Get("userStories"); list.Exists() {
		return list
	}
	for _, name := range []string{"stories", "tasks", "features"} {
		list := top.Get(name)
		if list.IsArray() && jsonplan.Members(list.Get("0")).Get("passes").Exists() {
			return list
		}
	}
	return gjson.Result{}
}

// doneByStatus is for a story that has a "status" in place of "passes".
func doneByStatus(story, passes gjson.Result) bool {
	return !passes.Exists() && jsonplan.IsStatus(jsonplan.Members(story).Get("status").Str, jsonplan.DoneStatuses)
}

// readStories gives the stories in order of priority.
func readStories(d *jsonplan.Document) []plan.Task {
	stories := d.TaskList(storyList(d.Root), "userStories")
	tasks, ranks := make([]plan.Task, 0, len(stories)), make([]float64, 0, len(stories))
	for _, story := range stories {
		fields, ok := d.Task(story, storyKeys)
		if !ok {
			continue
		}
		id, ok := d.ID(story, fields)
		if !ok {
			continue
		}
		title := cmp.Or(planfile.OneLine(fields.Exact("title").String()), string(id))
		tasks = append(tasks, plan.Task{
			ID: id, Title: title, File: d.File, Line: d.Line(story),
			Body: planfile.TaskText(title, jsonplan.Prose(fields.Exact("description"))) +
				planfile.Section("Acceptance criteria", jsonplan.Prose(fields.Exact("acceptanceCriteria"))) +
				planfile.Section("Notes", jsonplan.Prose(fields.Exact("notes"))) + d.OtherFields(story),
			DependsOn: d.Dependencies(fields.Exact(jsonplan.KeyDependencies)),
			Done:      passes(d, fields.Exact("passes")) || doneByStatus(story, fields.Exact("passes")),
		})
		ranks = append(ranks, storyPriority(d, fields.Exact("priority")))
	}
	tasks = planfile.SortedBy(tasks, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	if !planfile.HasDependencies(tasks) {
		planfile.Chain(tasks)
	}
	return tasks
}

func passes(d *jsonplan.Document, value gjson.Result) bool {
	if !isTrue(value) && value.Type != gjson.Null && !strings.EqualFold(value.String(), "false") {
		d.Fail(value, "passes", "expected true or false; write false for a story that is still to do")
	}
	return isTrue(value)
}

func isTrue(value gjson.Result) bool { return strings.EqualFold(value.String(), "true") }

// storyPriority is lowest for the story to build first. Beside numbers it takes
// P1 and the like, and the words that Task Master uses.
func storyPriority(d *jsonplan.Document, value gjson.Result) float64 {
	text := strings.ToLower(jsonplan.Scalar(value))
	if text == "" {
		return math.Inf(1)
	}
	if rank, ok := jsonplan.PriorityRank(text); ok {
		return float64(rank)
	}
	priority, err := strconv.ParseFloat(strings.TrimPrefix(text, "p"), 64)
	if err != nil {
		d.Fail(value, "priority", "%q is not a priority; write a number, lowest first", text)
	}
	return priority
}

func markStory(content string, story jsonplan.Object) []jsonplan.Splice {
	if isTrue(story.Get("passes")) {
		return nil
	}
	return []jsonplan.Splice{jsonplan.SetMember(content, story, "passes", "true")}
}

package queue

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/plan"
	"pawl/internal/source/jsonplan"
	"pawl/internal/source/markdown"
	"pawl/internal/source/planfile"
)

// The names within a release folder and within each of its queues.
const (
	tasksDir, fixesDir, storiesDir = "tasks", "fixes", "user-stories"

	orderFile, sessionFile, historyFile = "order.json", "session.json", "history.jsonl"
)

// The folders that hold a task's file in a queue that is one list.
const (
	statePending, stateInProgress, stateFailed = "pending", "in_progress", "failed"
	stateCompleted, stateDone                  = "completed", "done"
)

var (
	entryKeys = []string{"task", "stop", "group", "model", "thinking", "message"}
	// states also holds "", for a file that lies beside the list.
	states = []string{statePending, stateInProgress, stateFailed, stateCompleted, stateDone, ""}
)

// isOneList tells the shape that keeps progress in folders from the one with
// the lists todo and done.
func isOneList(root jsonplan.Object) bool {
	return root.Get("tasks").Exists() && !root.Get("todo").Exists()
}

// releaseOf gives the folder that holds a queue's stories and fixes.
func releaseOf(order string) string {
	dir := path.Dir(order)
	if name := path.Base(dir); name == tasksDir || name == fixesDir {
		return path.Dir(dir)
	}
	return dir
}

type reader struct {
	*jsonplan.Document
	fsys fs.FS
	dir  string
	// history is nil unless the queue is one list.
	history *history
	stories *stories
	docs    []string
	// taken holds the ids of the queue that runs before this one.
	taken map[plan.TaskID]bool
	// files are the task files that were read.
	files []string
}

// readQueue adds the tasks of one order file to p.
func readQueue(fsys fs.FS, order string, p *plan.Plan) plan.Problems {
	content, problems := planfile.Read(fsys, order)
	if problems != nil {
		return problems
	}
	d := jsonplan.Parse(order, content)
	if d.Problems != nil {
		return d.Problems
	}
	release, root := releaseOf(d.File), jsonplan.Members(d.Root)
	r := reader{
		Document: d, fsys: fsys, dir: path.Dir(order),
		stories: listStories(fsys, release), taken: map[plan.TaskID]bool{},
	}
	if r.dir != "." {
		r.docs = planfile.FilesNamed(fsys, release, "readme.md")
	}
	for i := range p.Tasks {
		r.taken[p.Tasks[i].ID] = true
	}
	lists := []string{"done", "todo"}
	if isOneList(root) {
		lists, r.history = []string{"tasks"}, r.readHistory()
	} else {
		r.checkSession()
		r.checkTwoLists(root)
	}
	for _, list := range lists {
		for _, value := range d.TaskList(root.Get(list), list) {
			if t, ok := r.entry(value, list == "done"); ok {
				p.Tasks = append(p.Tasks, t)
			}
		}
	}
	p.Files = append(p.Files, r.protected(release)...)
	return d.Problems
}

func (r *reader) checkTwoLists(root jsonplan.Object) {
	if !root.Get("todo").Exists() {
		r.Fail(r.Root, "todo", `the queue has no list of tasks to do; add "todo": [...]`)
	}
	if tasks := root.Get("tasks"); tasks.Exists() {
		r.Fail(tasks, "tasks", `the queue has both "tasks" and "todo"; keep its entries in one of the two`)
	}
}

// protected gives the paths that builders must not change: the queue's folder or, at the root, only its own files.
func (r *reader) protected(release string) []string {
	files := []string{r.dir + "/"}
	if r.dir == "." {
		files = append(r.files, r.File, sessionFile, historyFile)
		if r.history != nil {
			for _, state := range states[:len(states)-1] {
				files = append(files, state+"/")
			}
		}
	}
	return append(files, path.Join(release, storiesDir)+"/")
}

func (r *reader) readHistory() *history {
	content := ""
	if file := path.Join(r.dir, historyFile); planfile.Exists(r.fsys, file) {
		var problems plan.Problems
		content, problems = planfile.Read(r.fsys, file)
		r.Problems = append(r.Problems, problems...)
	}
	return parseHistory(content)
}

// checkSession reports a broken session.json now, rather than when a task lands.
func (r *reader) checkSession() {
	if file := path.Join(r.dir, sessionFile); planfile.Exists(r.fsys, file) {
		content, problems := planfile.Read(r.fsys, file)
		r.Problems = slices.Concat(r.Problems, problems, parseSession(file, content).Problems)
	}
}

// entryID gives the id of a task or a stop.
func entryID(entry jsonplan.Object) plan.TaskID {
	if name := jsonplan.Scalar(entry.Get("task")); name != "" {
		return plan.TaskID(strings.TrimSuffix(name, ".md"))
	}
	return plan.TaskID(jsonplan.Scalar(entry.Get("stop")))
}

func (r *reader) entry(value gjson.Result, done bool) (plan.Task, bool) {
	fields, ok := r.Task(value, entryKeys)
	if !ok {
		return plan.Task{}, false
	}
	id, name := entryID(fields), jsonplan.Scalar(fields.Exact("task"))
	if id == "" || name != "" && fields.Exact("stop").Exists() {
		r.Fail(value, "task", `an entry is one task or one stop; write {"task": "NAME.md"} or {"stop": "NAME"}`)
		return plan.Task{}, false
	}
	t := plan.Task{
		ID: id, Title: string(id), Group: jsonplan.Scalar(fields.Exact("group")), Done: done,
		File: r.File, Line: r.Line(value),
	}
	if r.taken[id] {
		t.ID = fixesDir + "/" + id
	}
	if name == "" {
		t.Stop, t.Title = true, cmp.Or(jsonplan.Prose(fields.Exact("message")), t.Title)
		t.Done = done || r.history != nil && r.history.passed[id]
		return t, true
	}
	thinking := fields.Exact("thinking")
	t.Start.Model = jsonplan.Scalar(fields.Exact("model"))
	t.Start.Thinking = plan.Thinking(strings.ToLower(thinking.String()))
	r.readTask(&t, value, name)
	if !t.Done && t.Start.Thinking != "" && !t.Start.Thinking.Valid() {
		r.Fail(thinking, "thinking", "unknown value %q; %s",
			thinking.String(), planfile.FixChoice(thinking.String(), plan.ThinkingLevels))
	}
	return t, true
}

// stateOf finds the folder that holds a task's file.
func stateOf(dir, name string, exists func(file string) bool) (string, bool) {
	for _, state := range states {
		if exists(path.Join(dir, state, name)) {
			return state, true
		}
	}
	return "", false
}

func isFinished(state string) bool { return state == stateCompleted || state == stateDone }

func (r *reader) readTask(t *plan.Task, at gjson.Result, name string) {
	if !fs.ValidPath(path.Clean(name)) {
		r.Fail(at, "task", "%q is outside the queue's folder; move the file into %s and give its name", name, r.dir)
		return
	}
	file := path.Join(r.dir, name)
	if r.history != nil {
		state, found := stateOf(r.dir, name, func(file string) bool { return planfile.Exists(r.fsys, file) })
		t.Done = isFinished(state) || state == "" && r.history.finished[name]
		if !found {
			state = statePending
		}
		file = path.Join(r.dir, state, name)
	}
	content, problems := planfile.Read(r.fsys, file)
	switch {
	case problems == nil:
		t.Body, t.Docs = planfile.Clean(content), r.docs
		t.Title = strings.TrimPrefix(markdown.Title(t.Body, t.Title), "Task: ")
		t.Acceptance = r.acceptance(t, file)
		r.files = append(r.files, file)
	case t.Done: // Its file is no longer needed.
	case planfile.Exists(r.fsys, file):
		r.Problems = append(r.Problems, problems...)
	default:
		r.Fail(at, "task", "the task file %s is missing; write it, correct the name or remove the entry", file)
	}
}

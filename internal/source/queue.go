package source

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/discovery"
	"pawl/internal/plan"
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

func isQueue(root object) bool {
	first := members(root.get("tasks").Get("0"))
	return root.get("todo").IsArray() || root.get("done").IsArray() && !root.get("tasks").Exists() ||
		!first.get("id").Exists() && (first.get("task").Exists() || first.get("stop").Exists())
}

// isOneList tells the shape that keeps progress in folders from the one with
// the lists todo and done.
func isOneList(root object) bool { return root.get("tasks").Exists() && !root.get("todo").Exists() }

func isRelease(fsys fs.FS, dir string) bool {
	return exists(fsys, path.Join(dir, tasksDir, orderFile)) || exists(fsys, path.Join(dir, fixesDir, orderFile))
}

// releaseOf gives the folder that holds a queue's stories and fixes.
func releaseOf(order string) string {
	dir := path.Dir(order)
	if name := path.Base(dir); name == tasksDir || name == fixesDir {
		return path.Dir(dir)
	}
	return dir
}

func readRelease(fsys fs.FS, dir string) (*plan.Plan, plan.Problems) {
	p := &plan.Plan{Format: Queue, Path: dir, Files: []string{path.Join(dir, fixesDir) + "/"}}
	var problems plan.Problems
	for _, queue := range []string{tasksDir, fixesDir} {
		order := path.Join(dir, queue, orderFile)
		if !exists(fsys, order) {
			continue
		}
		content, unread := discovery.ReadFile(fsys, order)
		if problems = append(problems, unread...); unread != nil {
			continue
		}
		d := parseJSON(order, content)
		if d.problems == nil {
			readQueue(fsys, d, p)
		}
		problems = append(problems, d.problems...)
	}
	chain(p.Tasks)
	return p, problems
}

type queueReader struct {
	*document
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
func readQueue(fsys fs.FS, d *document, p *plan.Plan) {
	release, root := releaseOf(d.file), members(d.root)
	r := queueReader{document: d, fsys: fsys, dir: path.Dir(d.file), stories: listStories(fsys, release), taken: map[plan.TaskID]bool{}}
	if r.dir != "." {
		r.docs = filesNamed(fsys, release, []string{"readme.md"})
	}
	for i := range p.Tasks {
		r.taken[p.Tasks[i].ID] = true
	}
	lists := []string{"done", "todo"}
	if isOneList(root) {
		lists, r.history = []string{"tasks"}, r.readHistory()
	} else if r.checkSession(); !root.get("todo").Exists() {
		d.fail(d.root, "todo", `the queue has no list of tasks to do; add "todo": [...]`)
	}
	if tasks := root.get("tasks"); r.history == nil && tasks.Exists() {
		d.fail(tasks, "tasks", `the queue has both "tasks" and "todo"; keep its entries in one of the two`)
	}
	for _, list := range lists {
		for _, value := range d.taskList(root.get(list), list) {
			if t, ok := r.entry(value, list == "done"); ok {
				p.Tasks = append(p.Tasks, t)
			}
		}
	}
	p.Files = append(p.Files, r.protected(release)...)
}

func (r *queueReader) protected(release string) []string {
	files := []string{r.dir + "/"}
	if r.dir == "." {
		files = append(r.files, r.file, sessionFile, historyFile)
		if r.history != nil {
			for _, state := range states[:len(states)-1] {
				files = append(files, state+"/")
			}
		}
	}
	return append(files, path.Join(release, storiesDir)+"/")
}

func (r *queueReader) readHistory() *history {
	content := ""
	if file := path.Join(r.dir, historyFile); exists(r.fsys, file) {
		var problems plan.Problems
		content, problems = discovery.ReadFile(r.fsys, file)
		r.problems = append(r.problems, problems...)
	}
	return parseHistory(content)
}

// checkSession finds out now, and not when a task lands, whether rows can be added.
func (r *queueReader) checkSession() {
	if file := path.Join(r.dir, sessionFile); exists(r.fsys, file) {
		content, problems := discovery.ReadFile(r.fsys, file)
		r.problems = slices.Concat(r.problems, problems, parseSession(file, content).problems)
	}
}

// entryID gives the id of a task or a stop.
func entryID(entry object) plan.TaskID {
	if name := scalar(entry.get("task")); name != "" {
		return plan.TaskID(strings.TrimSuffix(name, ".md"))
	}
	return plan.TaskID(scalar(entry.get("stop")))
}

func (r *queueReader) entry(value gjson.Result, done bool) (plan.Task, bool) {
	fields, ok := r.task(value, entryKeys)
	if !ok {
		return plan.Task{}, false
	}
	id, name := entryID(fields), scalar(fields.exact("task"))
	if id == "" || name != "" && fields.exact("stop").Exists() {
		r.fail(value, "task", `an entry is one task or one stop; write {"task": "NAME.md"} or {"stop": "NAME"}`)
		return plan.Task{}, false
	}
	t := plan.Task{ID: id, Title: string(id), Group: scalar(fields.exact("group")), Done: done, File: r.file, Line: r.line(value)}
	if r.taken[id] {
		t.ID = fixesDir + "/" + id
	}
	if name == "" {
		t.Stop, t.Title = true, cmp.Or(prose(fields.exact("message")), t.Title)
		t.Done = done || r.history != nil && r.history.passed[id]
		return t, true
	}
	thinking := fields.exact("thinking")
	t.Start = plan.Rung{Model: scalar(fields.exact("model")), Thinking: plan.Thinking(strings.ToLower(thinking.String()))}
	r.readTask(&t, value, name)
	if !t.Done && t.Start.Thinking != "" && !t.Start.Thinking.Valid() {
		r.fail(thinking, "thinking", "unknown value %q; %s", thinking.String(), discovery.FixChoice(thinking.String(), plan.ThinkingLevels))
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

func (r *queueReader) readTask(t *plan.Task, at gjson.Result, name string) {
	if !fs.ValidPath(path.Clean(name)) {
		r.fail(at, "task", "%q is outside the queue's folder; move the file into %s and give its name", name, r.dir)
		return
	}
	file := path.Join(r.dir, name)
	if r.history != nil {
		state, found := stateOf(r.dir, name, func(file string) bool { return exists(r.fsys, file) })
		t.Done = isFinished(state) || state == "" && r.history.finished[name]
		if file = path.Join(r.dir, state, name); !found {
			file = path.Join(r.dir, statePending, name)
		}
	}
	content, problems := discovery.ReadFile(r.fsys, file)
	switch {
	case problems == nil:
		t.Body, t.Docs = discovery.Clean(content), r.docs
		t.Title = strings.TrimPrefix(discovery.Title(t.Body, t.Title), "Task: ")
		t.Acceptance = r.acceptance(t, file)
		r.files = append(r.files, file)
	case t.Done: // Its file is no longer needed.
	case exists(r.fsys, file):
		r.problems = append(r.problems, problems...)
	default:
		r.fail(at, "task", "the task file %s is missing; write it, correct the name or remove the entry", file)
	}
}

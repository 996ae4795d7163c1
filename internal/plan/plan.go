// Package plan is the one task graph that every plan format becomes, and the
// checks that hold for all of them. It does no I/O.
package plan

import "time"

// Limits on what pawl reads.
const (
	MaxFileBytes = 10 << 20
	MaxTasks     = 100_000
)

// TaskID names a task within its plan.
type TaskID string

// SetID names a set of tasks that others wait for as a whole: a unit, a phase
// or a wave. Sets keep such a plan linear in size, where listing every pair
// would make it quadratic.
type SetID string

// Format names the way a plan is written down.
type Format string

// Traits say how a kind of plan differs from others. Code that runs a plan asks these, and never its Format.
type Traits struct {
	// Units is set if each group is a unit: a folder of its own, which can be archived or get a pull request alone.
	Units bool
	// KeepsNoProgress is set if the plan's files have no place for progress, so only ledgers know what is done.
	KeepsNoProgress bool
	// RecordsFailures is set if the plan's files also have a place for a task that failed.
	RecordsFailures bool
	// TakesFixes is set if reviewers' findings can be added to the plan as new tasks.
	TakesFixes bool
	// NamesClaudeModels is set if the models that tasks ask for are Claude's, which other agents do not know.
	NamesClaudeModels bool
	// SetsProcedure is set if each task lays down how to work: what to read first, skills included, and what to verify.
	SetsProcedure bool
	// StrictOrder is set if the order of the tasks is binding, and each is to have a fresh context.
	StrictOrder bool
}

// Task is one piece of work. It lands as one commit, which the tasks of a bundle share.
type Task struct {
	ID    TaskID `json:"id"`
	Title string `json:"title"`
	// Body is the text that the builder gets. The ledger does not keep it.
	Body string `json:"-"`
	// Acceptance is what the reviewer gets beyond Body, such as a user story.
	Acceptance string `json:"-"`
	// Docs are documents in the repository that the builder should read first.
	Docs []string `json:"-"`
	// Checks are the task's own shell commands; each must exit 0.
	Checks    []string `json:"checks,omitempty"`
	Group     string   `json:"group,omitempty"`
	DependsOn []TaskID `json:"depends_on,omitempty"`
	// After names the sets whose every task comes before this one.
	After []SetID `json:"after,omitempty"`
	// ByOrder is set if DependsOn and After follow from the task's place in a list. Named then holds the dependencies
	// that the plan states by id.
	ByOrder bool     `json:"by_order,omitempty"`
	Named   []TaskID `json:"named,omitempty"`
	// Shape is what pawl-deps.yaml says of the task. A task that the file lists has at least a Kind.
	Shape Shape `json:"shape,omitzero"`
	// Start is the rung that the plan asks for; any part may be empty.
	Start Rung `json:"start,omitzero"`
	// Files are the paths or globs that the task expects to touch.
	Files []string `json:"files,omitempty"`
	// Done is the plan's own progress mark.
	Done bool `json:"done,omitempty"`
	// Marked is Done as the original had it, in a plan that is a copy. There Done also says what runs have done.
	Marked bool `json:"marked,omitempty"`
	// Stop marks a pause for a person, with its message as Title: nothing is built.
	Stop bool `json:"stop,omitempty"`
	// File and Line say where the task is written, from the repository's root.
	File string `json:"-"`
	Line int    `json:"-"`
}

// Set is a named group of tasks. It is finished when its Tasks and the sets in
// After are.
type Set struct {
	ID    SetID    `json:"id"`
	Tasks []TaskID `json:"tasks,omitempty"`
	After []SetID  `json:"after,omitempty"`
}

// Plan is a task graph and where it came from.
type Plan struct {
	Format Format
	Traits Traits
	// Path is the plan's file or folder, from the repository's root. That of a copy may be absolute, or only a name.
	Path string
	// IsFolder is set if Path is a folder.
	IsFolder bool
	// Tag selects among the plans in one file (Task Master).
	Tag string
	// Tasks are in the plan's own order of preference, which breaks ties.
	Tasks []Task
	Sets  []Set
	// Files are all paths, existing or not, that define the plan or hold its
	// progress. A path ending in "/" stands for everything below it. Builders
	// cannot change them.
	Files []string
	// Index gives each task's position in Tasks as the plan was loaded.
	Index map[TaskID]int
	// ChecksFromSteps is set if some checks were picked out of the tasks' own text, so a person should see them.
	ChecksFromSteps bool
	// Doubted is set if a person might well read other tasks in the plan's text, or take others for done. A warning
	// says why.
	Doubted bool
	// Documents holds the text of those of the tasks' Docs that no commit has, in a plan that is a copy.
	Documents map[string]string
	// Written has the Tasks and Sets as the plan's own files link them, if pawl-deps.yaml links them otherwise.
	Written *Plan
}

// Reindex makes Index agree with Tasks.
func (p *Plan) Reindex() {
	p.Index = make(map[TaskID]int, len(p.Tasks))
	for i := range p.Tasks {
		p.Index[p.Tasks[i].ID] = i
	}
}

// Find gives the task with this id, or nil.
func (p *Plan) Find(id TaskID) *Task {
	if i, ok := p.Index[id]; ok {
		return &p.Tasks[i]
	}
	return nil
}

// Progress is what pawl records in a plan's own files about one task.
type Progress struct {
	Task TaskID `json:"task"`
	// Failed is set for a task that used up the ladder; otherwise it is done.
	Failed bool `json:"failed,omitempty"`
	// Reopened takes back the mark of a task that was reverted.
	Reopened bool `json:"reopened,omitempty"`
	Rung     Rung `json:"rung,omitzero"`
	// Attempts holds the start of each attempt, oldest first.
	Attempts []time.Time `json:"attempts,omitempty"`
	Finished time.Time   `json:"finished"`
	// Group is set when this is the last task of its group to finish.
	Group *GroupProgress `json:"group,omitempty"`
}

// GroupProgress is what pawl records about a group as a whole.
type GroupProgress struct {
	Branch  string    `json:"branch"`
	Started time.Time `json:"started"`
	// PullRequest is the number of the group's own, if it has one.
	PullRequest int `json:"pull_request,omitempty"`
}

// Package checklist reads markdown plans (Spec Kit, Kiro, OpenSpec, ralphex,
// superpowers and plain ones) and ticks their tasks.
package checklist

import (
	"fmt"
	"slices"
	"strings"

	"pawl/internal/plan"
	"pawl/internal/source/commands"
)

// The dialects.
const (
	specKit     plan.Format = "speckit"
	kiro        plan.Format = "kiro"
	openSpec    plan.Format = "openspec"
	ralphex     plan.Format = "ralphex"
	superpowers plan.Format = "superpowers"
	plain       plan.Format = "checklist"
)

// maxAllCheckBytes bounds the validation commands of all tasks together, since each task gets every one.
const maxAllCheckBytes = 64 << 20

// Read gives the plan in a markdown file. A file that holds no task gives no
// plan and no errors. The caller checks the graph.
func Read(path string, content []byte) (*plan.Plan, plan.Problems) {
	o, format, entries := findTasks(path, content)
	problems := o.unclosedBlocks()
	if problems.HasErrors() {
		return nil, problems
	}
	if len(entries) == 0 {
		return nil, o.notes
	}
	p := &plan.Plan{Format: format, Path: path, Files: []string{path}}
	checks, checkProblems := o.validationCommands()
	if len(strings.Join(checks, "\n"))*len(entries) > maxAllCheckBytes {
		return nil, plan.Problems{plan.Errorf(path, 0, "",
			"the validation commands are too long to repeat for %d tasks; move them into a script", len(entries))}
	}
	p.Tasks = o.tasks(entries, checks)
	fences := commands.ShellFences(o.Document)
	for i, e := range entries {
		if own := o.stepChecks(e, fences); len(own) > 0 {
			p.Tasks[i].Checks, p.ChecksFromSteps = slices.Concat(own, checks), true
		}
	}
	if o.isFreeForm(format) {
		o.noteDoubts(entries)
		p.Doubted = o.isDoubted
	}
	if o.explainsElsewhere(format, entries) {
		for i := range p.Tasks {
			p.Tasks[i].Docs = []string{path}
		}
	}
	o.noteUnreadBoxes(format, entries)
	problems = slices.Concat(checkProblems, o.order(p, entries), o.notes)
	slices.SortStableFunc(problems, func(a, b plan.Problem) int { return a.Line - b.Line })
	return p, problems
}

// Mark ticks tasks with their steps, and each of their parents whose children
// are then all done. Every other byte stays, except that a section with nothing
// to tick gains a ticked line.
func Mark(path string, content []byte, done []plan.TaskID) ([]byte, error) {
	o, format, entries := findTasks(path, content)
	byID := make(map[plan.TaskID]*entry, len(entries))
	for _, e := range entries {
		byID[e.id] = e
	}
	mark := o.doneMark(format)
	for _, id := range done {
		e := byID[id]
		if e == nil {
			return nil, fmt.Errorf("%s has no task %q to mark as done", path, id)
		}
		for ; e != nil && !e.done && e.openChildren == 0; e = e.parent {
			o.tick(e, mark)
			e.done = true
			if e.parent != nil {
				e.parent.openChildren--
			}
		}
	}
	return o.Bytes(), nil
}

// doneMark follows the file's own habit.
func (o *outline) doneMark(format plan.Format) string {
	for _, b := range o.boxes {
		if strings.EqualFold(b.Mark, "x") {
			return b.Mark
		}
	}
	if format == specKit {
		return "X"
	}
	return "x"
}

func (o *outline) tick(e *entry, mark string) {
	if e.isItem {
		o.tickItem(e)
		return
	}
	for _, b := range e.boxes {
		if !b.Done() {
			o.Lines[b.line].SetMark(mark)
		}
	}
	if e.headingMark == openMark {
		o.Lines[e.line].Raw = strings.Replace(o.Lines[e.line].Raw, openMark, "["+mark+"]", 1)
	}
	if e.status > 0 {
		o.setStatus(e, "done")
	} else if len(e.boxes) == 0 && e.headingMark != openMark {
		last := e.line
		if last+1 < e.end && o.Lines[last+1].Rule() {
			last++ // it may underline the heading
		}
		o.AddLines(last, []string{"- [" + mark + "] " + markText, ""})
	}
}

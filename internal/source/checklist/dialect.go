package checklist

import (
	"path"
	"slices"
	"strings"

	"pawl/internal/plan"
	"pawl/internal/source/markdown"
)

// findTasks reads a file by its headings and checkboxes. Where those give no tasks, or only a guess, it tries the
// lead-ins and the plain lists.
func findTasks(path string, content []byte) (*outline, plan.Format, []*entry) {
	doc := markdown.Parse(content)
	o := newOutline(path, doc, nil)
	if countWritten(o.boxes) == 0 && doc.AllowBareBoxes() {
		o = newOutline(path, doc, nil)
	}
	format, entries := o.recognise()
	hasNone := len(entries) == 0 && o.verdict != undecided
	mayBeChapters := o.verdict == guessed && entries[0].heading.countsChapters()
	if hasNone || mayBeChapters {
		second := newOutline(path, doc, findLeadIns(doc))
		listed := second.unboxedEntries()
		isSure := len(listed) > 0 && second.verdict == sure
		isAnswer := len(listed) > 0 || second.verdict == undecided
		if isSure || hasNone && isAnswer {
			o, entries = second, listed
		}
	}
	if len(entries) > 0 && o.isFreeForm(format) {
		o.followReports(entries)
	}
	return o, format, entries
}

// recognise picks the dialect and gives its tasks in file order.
func (o *outline) recognise() (plan.Format, []*entry) {
	withIDs, numbered := o.labelledBoxes(cutSpecKitID), o.labelledBoxes(cutNumber)
	// superpowers numbers the steps of its tasks, in whatever language their headings are.
	if o.startsAgain(numbered) || len(numbered) > 0 && o.isSuperpowers(numbered[0]) && o.countsSteps(numbered[0].under) {
		numbered = nil
	}
	if len(withIDs) >= len(numbered) && o.isListWithIDs(withIDs) {
		return specKit, withIDs
	}
	isNumbered := o.isListWithIDs(numbered)
	if sections := o.taskSections(); len(sections) > 0 {
		// "### Task 1:" above numbered boxes could be either dialect. It is ralphex unless the folder names another.
		likeRalphex := o.Lines[sections[0].line].Level == 3 && o.folderHint() == ""
		if o.isSuperpowers(sections[0]) {
			return superpowers, sections
		}
		if !isNumbered || likeRalphex {
			return ralphex, sections
		}
	}
	if isNumbered {
		return o.numberedFormat(numbered), leaves(numbered)
	}
	if sections := o.specKitSections(); len(sections) > 0 {
		return specKit, sections
	}
	return plain, o.plainEntries()
}

// isFreeForm reports whether it took judgement to tell the tasks from the rest. In a tool's own tasks.md it does not.
func (o *outline) isFreeForm(format plan.Format) bool {
	hasIDs := format == specKit || format == kiro || format == openSpec
	return !hasIDs || !strings.EqualFold(path.Base(o.path), "tasks.md")
}

// startsAgain reports whether numbers only count the items of each heading, and so are no ids.
func (o *outline) startsAgain(numbered []*entry) bool {
	return o.folderHint() == "" && slices.ContainsFunc(numbered, func(e *entry) bool {
		return e.id == numbered[0].id && e.under != numbered[0].under
	})
}

func (o *outline) folderHint() plan.Format {
	switch path := "/" + o.path; {
	case strings.Contains(path, "/.kiro/"), strings.Contains(path, "/kiro/"):
		return kiro
	case strings.Contains(path, "/openspec/"):
		return openSpec
	}
	return ""
}

func (o *outline) labelledBoxes(cut labeller) []*entry {
	var entries []*entry
	limit := len(o.Lines)
	for _, b := range slices.Backward(o.boxes) {
		if id, rest := cut(b.Text); id != "" {
			e := o.boxEntry(b, limit)
			e.label(id, rest)
			entries = append(entries, e)
			limit = b.line
		}
	}
	slices.Reverse(entries)
	return o.withoutAsides(entries)
}

// isListWithIDs tells a list with ids from a plain one in which a line happens to
// start like an id. Checklists under other headings count only against a lone id.
func (o *outline) isListWithIDs(entries []*entry) bool {
	others, headings := len(o.boxes), map[*heading]bool{}
	for _, e := range entries {
		headings[e.under] = true
		others -= len(e.boxes)
	}
	for _, b := range o.boxes {
		if len(entries) > 1 && !headings[b.under] {
			others--
		}
	}
	return len(entries) > others
}

func (o *outline) numberedFormat(entries []*entry) plan.Format {
	for _, e := range entries {
		if e.parallel || e.isOptional() || !strings.Contains(string(e.id), ".") {
			return kiro
		}
	}
	for _, line := range o.Lines {
		if strings.Contains(line.Text, "_Requirements:") || line.Literal && strings.Contains(line.Text, wavesKey) {
			return kiro
		}
	}
	if hint := o.folderHint(); hint != "" {
		return hint
	}
	return openSpec
}

// isOptional reports whether a numbered checkbox has Kiro's star.
func (e *entry) isOptional() bool {
	text := e.boxes[0].Text
	return strings.HasPrefix(text, "*") && !strings.HasPrefix(text, "**")
}

// buildsParent reports whether a task must also do its parent's work. Kiro writes work into a parent whose children
// are only optional tests of it, and the first of those takes it on.
func (e *entry) buildsParent() bool {
	isRequired := func(child *entry) bool { return !child.isOptional() }
	return e.parent != nil && e.parent.children[0] == e && !slices.ContainsFunc(e.parent.children, isRequired)
}

// leaves links numbered entries by their ids, whatever their indent, and gives
// those with no child.
func leaves(entries []*entry) []*entry {
	latest := make(map[string]*entry, len(entries))
	for _, e := range slices.Backward(entries) {
		latest[string(e.id)] = e
	}
	for _, e := range entries {
		latest[string(e.id)] = e
		e.parent = parentOf(e, latest)
		if e.parent != nil {
			e.parent.children = append(e.parent.children, e)
		}
	}
	tasks := make([]*entry, 0, len(entries))
	for _, e := range entries {
		if len(e.children) == 0 {
			tasks = append(tasks, e)
		} else {
			e.done = true
		}
	}
	// A parent is open while a child is, whatever its own box says.
	for _, e := range tasks {
		for open := !e.done; open && e.parent != nil; e = e.parent {
			e.parent.openChildren++
			open, e.parent.done = e.parent.done, false
		}
	}
	return tasks
}

func parentOf(e *entry, byID map[string]*entry) *entry {
	id := string(e.id)
	for at := strings.LastIndexByte(id, '.'); at > 0; at = strings.LastIndexByte(id, '.') {
		id = id[:at]
		// Some lists number a parent 2.0, and indent 2.1 below it.
		zero := byID[id+".0"]
		if zero != nil && zero.line < e.line && zero.boxes[0].indent < e.boxes[0].indent && zero.id != e.id {
			return zero
		}
		if parent := byID[id]; parent != nil {
			return parent
		}
	}
	return nil
}

// labelledSections ends each section at the next task or at a heading above it;
// other third-level headings stay within a third-level task, as in ralphex.
func (o *outline) labelledSections(cut labeller) []*entry {
	var entries []*entry
	for i, h := range o.headings {
		id, rest, mark := cutMarked(cut, h.title)
		if id == "" {
			continue
		}
		end := h.end
		for _, next := range o.headings[i+1:] {
			nextID, _, _ := cutMarked(cut, next.title)
			if nextID != "" || next.level < h.level || next.level == h.level && h.level != 3 {
				break
			}
			end = next.end
		}
		e := o.sectionEntry(h, end)
		e.label(id, rest)
		e.headingMark = mark
		if len(e.boxes) == 0 {
			e.done = mark != "" && mark != openMark
		}
		entries = append(entries, e)
	}
	return entries
}

// taskSections leaves out what only looks like a task: "Task format:" above
// prose, or "# Task 7:" as the title of a whole file.
func (o *outline) taskSections() []*entry {
	entries := slices.DeleteFunc(o.labelledSections(cutTaskHeading), func(e *entry) bool {
		e.parallel = false
		if len(e.boxes) == 0 {
			o.readStatus(e)
		}
		return len(e.boxes) == 0 && len(e.id) > 1 && !strings.ContainsAny(string(e.id), digits)
	})
	isTopLevel := func(i int) bool { return i < len(entries) && o.Lines[entries[i].line].Level == 1 }
	if isTopLevel(0) && !isTopLevel(1) {
		entries = entries[1:]
	}
	return o.withoutAsides(entries)
}

// specKitSections reads "## T001" headings, with "Depends on:" and "Status:" fields.
func (o *outline) specKitSections() []*entry {
	entries := o.labelledSections(cutSpecKitID)
	covered, lines, hasFields := 0, 0, false
	for _, e := range entries {
		o.readFields(e)
		if e.status == 0 && len(e.boxes) == 0 && !e.done {
			o.readStatus(e)
		}
		covered += countWritten(e.boxes)
		lines += e.end - e.line
		hasFields = hasFields || e.status > 0 || e.ownsDependencies
	}
	// A report may have such headings too, but it is not named tasks.md, nor a plan that is mostly made of them.
	added := markLines * (len(o.boxes) - countWritten(o.boxes))
	fillsPlan := o.isNamedPlan() && 2*(lines-added) > len(o.Lines)-added
	named := len(entries) > 1 && (fillsPlan || strings.EqualFold(path.Base(o.path), "tasks.md"))
	if !hasFields && !named && 2*covered <= countWritten(o.boxes) {
		return nil
	}
	return entries
}

// readFields reads a Spec Kit section. Its status is a field of the format, so it is stricter than readStatus about what
// is done, and is rewritten whatever it says.
func (o *outline) readFields(e *entry) {
	for i := e.line + 1; i < e.end; i++ {
		name, value, ok := strings.Cut(o.Lines[i].Text, ":")
		if !ok || o.Lines[i].Literal {
			continue
		}
		name = strings.ToLower(strings.Trim(name, decoration+"-"))
		value = strings.Trim(value, decoration)
		switch {
		case value == "":
		case name == "depends on", name == "dependencies", name == "depends":
			e.ownsDependencies = true
			e.dependencies += " " + value
		case name == "status" && e.status == 0:
			state := strings.ToLower(strings.TrimLeft(value, "✅✓✔\ufe0f "))
			e.status, e.hasStatus = i, true
			saysDone := state == "" || strings.HasPrefix(state, "done") || strings.HasPrefix(state, "complete")
			e.done = saysDone || e.hasTickedHeading()
		}
	}
}

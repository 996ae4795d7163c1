package checklist

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"pawl/internal/phrase"
	"pawl/internal/plan"
	"pawl/internal/source/markdown"
)

// unclosedBlocks reports the fences and comments that hide tasks by mistake.
func (o *outline) unclosedBlocks() (problems plan.Problems) {
	// A fence that is left open takes the next one's opener for its end, so the
	// file's last fence may be the one that looks unclosed.
	shifted := len(o.Blocks) > 0 && !o.Blocks[len(o.Blocks)-1].Closed
	for _, block := range o.Blocks {
		inside := o.Inside(block)
		hidden := slices.IndexFunc(inside, looksLikeTask)
		if hidden < 0 {
			continue
		}
		reopened := slices.ContainsFunc(inside[hidden:], func(line markdown.Line) bool {
			return strings.HasPrefix(strings.TrimSpace(line.Text), block.Opener)
		})
		example := block.Comment() || block.Language == "markdown" || block.Language == "md"
		if block.Closed && (example || !shifted && !reopened) {
			continue
		}
		kind, closer := "code fence", block.Opener
		if block.Comment() {
			kind, closer = "comment", "-->"
		}
		return plan.Problems{o.problem(plan.Error, block.First, fmt.Sprintf(
			"this %s is not closed, which hides the task on line %d; end it with a line of %s",
			kind, block.First+hidden+2, closer))}
	}
	return nil
}

func looksLikeTask(line markdown.Line) bool {
	title := strings.TrimLeft(line.Text, "#")
	taskID, _ := cutTaskHeading(title)
	specKitID, _ := cutSpecKitID(title)
	return isBox(line) || strings.HasPrefix(line.Text, "##") && taskID+specKitID != ""
}

// noteUnreadBoxes warns of open work that no open task covers, once for each run of such lines.
func (o *outline) noteUnreadBoxes(format plan.Format, entries []*entry) {
	covered := o.coveredLines(entries)
	count, first := 0, 0
	flush := func() {
		if count > 0 {
			o.note(first, "%s", o.unreadMessage(format, first, count))
		}
		count = 0
	}
	for i, line := range o.Lines {
		if covered[i] && isBox(line) || count > 0 && !line.Blank() && line.Literal != o.Lines[first].Literal {
			flush()
		}
		if !covered[i] && (looksOpen(line) || o.isOddBox(i)) {
			if count > 0 && o.asideAt(i).asideTitle != o.asideAt(first).asideTitle {
				flush()
			}
			count++
			if count == 1 {
				first = i
			}
		}
	}
	flush()
	for _, e := range entries {
		if format == openSpec && e.boxes[0].Mark == "-" {
			o.note(e.line,
				"task %s is marked [-] and will be run like any open task; use pawl skip if it is blocked", e.id)
		}
	}
}

// coveredLines marks the checkboxes that are tasks, parents, or given to a builder as steps.
func (o *outline) coveredLines(entries []*entry) []bool {
	covered := make([]bool, len(o.Lines))
	for _, e := range entries {
		for ; e != nil && !covered[e.line]; e = e.parent {
			covered[e.line] = true
			for _, b := range e.boxes {
				covered[b.line] = covered[b.line] || !e.done || describesBoxes(b)
			}
		}
	}
	return covered
}

// looksOpen also takes what is not quite a checkbox: one without a bullet, in a
// quotation, or with an unknown mark before an id.
func looksOpen(line markdown.Line) bool {
	if checkbox, ok := line.Checkbox(); ok {
		return !checkbox.Done()
	}
	text, bracketed := strings.CutPrefix(strings.TrimLeft(line.Text, " \t>|#-*+\\"), "[")
	mark, rest, _ := strings.Cut(text, "]")
	if !bracketed || line.Literal || strings.EqualFold(mark, "x") {
		return false
	}
	specKitID, _ := cutSpecKitID(rest)
	number, _ := cutNumber(rest)
	return mark == " " || specKitID+number != ""
}

// hasUnknownMark reports whether a line would be a checkbox but for its mark, as in "- [v] text".
func hasUnknownMark(line markdown.Line) bool {
	mark := bracketed(line)
	return utf8.RuneCountInString(strings.TrimRight(mark, "\ufe0f")) == 1 && !strings.Contains(digits+"P", mark)
}

// bracketed gives what a list item that is no checkbox and no link has in brackets at its start.
func bracketed(line markdown.Line) string {
	item, _ := line.Item()
	inside, opens := strings.CutPrefix(item, "[")
	mark, rest, _ := strings.Cut(inside, "]")
	if !opens || line.Literal || isBox(line) || !strings.HasPrefix(rest, " ") {
		return ""
	}
	return mark
}

// isOddBox also takes a word in brackets, such as [WIP], in a list of checkboxes.
func (o *outline) isOddBox(at int) bool {
	line := o.Lines[at]
	isPeer := func(i int) bool {
		return i >= 0 && i < len(o.Lines) && isBox(o.Lines[i]) && o.Lines[i].Indent() == line.Indent()
	}
	return hasUnknownMark(line) || len(bracketed(line)) > 1 && (isPeer(at-1) || isPeer(at+1))
}

// asideAt gives the checkbox on a line if that is set aside, or the zero box.
func (o *outline) asideAt(line int) box {
	if found := o.boxesIn(line, line+1); len(found) > 0 && found[0].aside != "" {
		return found[0]
	}
	return box{}
}

func (o *outline) unreadMessage(format plan.Format, first, count int) string {
	if b := o.asideAt(first); b.aside != "" {
		return fmt.Sprintf("%q is left out, with %s: it is %s; to have one built, move it among the tasks",
			b.asideTitle, phrase.Count(count, "open item"), b.aside)
	}
	subject := "this open checkbox is not read as a task"
	if count > 1 {
		subject = fmt.Sprintf("%d open checkboxes, starting here, are not read as tasks", count)
	}
	fix := "write it as `- [ ] text` outside any finished task"
	switch {
	case o.Lines[first].Literal:
		fix = "move it out of the code fence or comment"
	case bracketed(o.Lines[first]) != "":
		fix = fmt.Sprintf("write [ ] in place of [%s], or [x] if it is done", bracketed(o.Lines[first]))
	case format == specKit:
		fix = "give it an id of its own, as in `- [ ] T031 text`"
	case format == kiro, format == openSpec:
		fix = "give it a number of its own, as in `- [ ] 4.1 text`"
	case format == ralphex, format == superpowers:
		fix = "put it under a `### Task N: title` heading"
	}
	return subject + "; to have one run, " + fix
}

package checklist

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"pawl/internal/plan"
	"pawl/internal/source/markdown"
	"pawl/internal/source/planfile"
)

// The text around a task is repeated in each body, so it has a limit for one task and another for the whole plan.
const (
	maxContextBytes    = 12 << 10
	maxAllContextBytes = 16 << 20
	maxGroupBytes      = 200
)

func (o *outline) tasks(entries []*entry, checks []string) []plan.Task {
	c := contexts{outline: o, limit: min(maxContextBytes, maxAllContextBytes/len(entries)), texts: map[int]string{}}
	c.overviewEnd = overviewEnd(entries[0])
	c.overview = o.text(0, c.overviewEnd)
	shared := sharedHeading(entries[0].under, entries[len(entries)-1].under)
	tasks := make([]plan.Task, len(entries))
	for i, e := range entries {
		tasks[i] = plan.Task{
			ID: e.id, Title: cmp.Or(e.title, string(e.id)), Body: c.body(e), Checks: slices.Clip(checks),
			Group: group(e, shared), Done: e.done, File: o.path, Line: e.line + 1,
		}
		if e.parallel {
			tasks[i].Files = namedFiles(e.title)
		}
	}
	return tasks
}

// overviewEnd gives the line at which the plan's opening gives way to the first task, or to what stands above that.
func overviewEnd(first *entry) int {
	end := first.line
	for e := first.parent; e != nil; e = e.parent {
		end = min(end, e.line)
	}
	for h := first.under; h != nil && h.level > 1; h = h.parent {
		end = min(end, h.line)
	}
	return end
}

// openingEnd gives the line of the first checkbox or heading below a heading.
func (o *outline) openingEnd(h *heading) int {
	if boxes := o.boxesIn(h.line, h.end); len(boxes) > 0 {
		return boxes[0].line
	}
	return h.end
}

// sharedHeading gives the innermost heading that both lie under, if any.
func sharedHeading(first, last *heading) *heading {
	for last != nil && (first == nil || last.line > first.line) {
		last = last.parent
	}
	return last
}

// group is the outermost heading that sets a task apart from others, or else its
// outermost parent.
func group(e *entry, shared *heading) string {
	name := ""
	for parent := e.parent; parent != nil; parent = parent.parent {
		name = parent.title
	}
	for h := e.under; h != nil && h != shared && h.level > 1; h = h.parent {
		name = h.title
	}
	return clip(name, maxGroupBytes)
}

// text gives the lines [from, to) without the blank lines and rules around them.
func (o *outline) text(from, to int) string {
	for to > from && (o.Lines[to-1].Blank() || o.Lines[to-1].Rule()) {
		to--
	}
	return strings.TrimLeft(markdown.Join(o.Lines[from:to]), "\n")
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:max(limit, 0)], "") + "…"
}

// contexts builds bodies, joining the text around a task only once.
type contexts struct {
	*outline
	limit       int
	overview    string
	overviewEnd int
	// texts holds the text of headings and parents, by first line.
	texts map[int]string
}

// body is the task's own text and then, as far as the limit allows, its parents,
// its headings with their opening text, and the plan's overview.
func (c *contexts) body(e *entry) string {
	var around []string
	left := c.limit
	add := func(text string) {
		if text != "" && left > 0 {
			around = append(around, clip(text, left))
			left -= len(text)
		}
	}
	own, parent := c.text(e.line, e.end), e.parent
	if e.buildsParent() {
		own, parent = c.text(parent.line, parent.end)+"\n"+own, parent.parent
	}
	for ; parent != nil && left > 0; parent = parent.parent {
		add(c.cached(parent.line, parent.end))
	}
	for h := e.under; h != nil && h.line >= c.overviewEnd; h = h.parent {
		// The first task below a heading settles where its opening text ends.
		add(c.cached(h.line, min(c.openingEnd(h), e.line)))
	}
	add(c.overview)
	slices.Reverse(around)
	if e.isItem {
		own = withoutItemMark(own)
	}
	return own + planfile.Context(c.path, strings.Join(around, "\n\n"))
}

func (c *contexts) cached(from, to int) string {
	text, ok := c.texts[from]
	if !ok {
		text = c.text(from, to)
		c.texts[from] = text
	}
	return text
}

// Where no folder is named, only these tell a file name from code such as ctx.err.
var fileExtensions = strings.Fields(`.c .cpp .cs .css .go .h .html .java .js .json .jsx .kt .md .mod .php .py .rb .rs
	.sh .sql .swift .toml .ts .tsx .txt .vue .xml .yaml .yml`)

// namedFiles picks the repository paths out of a task's title.
func namedFiles(title string) (files []string) {
	seen := map[string]bool{}
	for word := range strings.FieldsSeq(title) {
		word = strings.TrimRight(strings.TrimLeft(word, "`\"'(*"), "`\"'),.;:*")
		word, _, _ = strings.Cut(word, ":")
		extension := path.Ext(word)
		if len(extension) < 2 || strings.Trim(extension[1:], lowercase) != "" {
			continue
		}
		word = path.Clean(word)
		inside := word[0] != '/' && word[0] != '~' && !strings.HasPrefix(word, "../")
		known := strings.Contains(word, "/") || word != extension && slices.Contains(fileExtensions, extension)
		if inside && known && !seen[word] {
			files = append(files, word)
			seen[word] = true
		}
	}
	return files
}

// explainsElsewhere reports whether builders must read the plan itself, since it says something that is in no task's
// body, as a story does with its notes for the developer. A tool's tasks.md keeps such text in the documents beside it.
func (o *outline) explainsElsewhere(format plan.Format, entries []*entry) bool {
	// A real heading ends the text of a lead-in, although it may be a part of that.
	isLeadIn := entries[0].heading != nil && entries[0].heading.isLeadIn
	if isLeadIn || len(o.text(0, entries[0].line)) > maxContextBytes {
		return true
	}
	if !o.isFreeForm(format) {
		return false
	}
	given, opened := make([]bool, len(o.Lines)), map[*heading]bool{}
	give := func(from, to int) {
		for i := from; i < to; i++ {
			given[i] = true
		}
	}
	give(0, overviewEnd(entries[0]))
	for _, e := range entries {
		for own := e; own != nil && !given[own.line]; own = own.parent {
			give(own.line, own.end)
		}
		for h := e.under; h != nil && !opened[h]; h = h.parent {
			give(h.line, min(o.openingEnd(h), e.line))
			opened[h] = true
		}
	}
	for i, line := range o.Lines {
		if !given[i] && line.Level == 0 && !line.Blank() && !line.Rule() {
			return true
		}
	}
	return false
}

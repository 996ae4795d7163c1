package checklist

import (
	"regexp"
	"strings"
	"sync"

	"pawl/internal/source/markdown"
)

// A lead-in is a line that stands for a heading, as "**Steps**", "Still to do:" and "Phase 2: Storage" do. Its level is
// below that of every real heading.
const (
	leadInLevel = 7 + iota
	countedLeadInLevel
	// detailLeadInLevel is that of one such as "**Files:**" after a counted one, of which it is a part.
	detailLeadInLevel
)

// chapterLevel is that of a lead-in in brackets. Cline writes its plans' chapters so, with real headings inside them.
const chapterLevel = 2

const maxLeadInBytes = 200

// setOff matches a line that is all in bold or in brackets.
var setOff = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^\pL\d*]*(?:\*\*[^*]+\*\*(?: \(.*\))?[^\pL\d]*|\[[^\]]+\])$`)
})

// findLeadIns gives the lead-ins of a document as headings, by their lines.
func findLeadIns(doc *markdown.Document) map[int]*heading {
	var found []*heading
	// Those from found[sinceItem] on came after the latest numbered item. It is -1 if the section has had none.
	level, sinceItem, lastText := leadInLevel, -1, -1
	// inItems has the titles that turned out to be text of an item, as "**Files:**" may be in each.
	inItems := map[string]bool{}
	for i, line := range doc.Lines {
		if line.Blank() {
			continue
		}
		if line.Level > 0 {
			level, sinceItem = leadInLevel, -1
		} else if h := leadInAt(doc, i); h != nil && !inItems[h.title] {
			switch {
			case strings.HasPrefix(h.title, "["):
				h.level, level = chapterLevel, leadInLevel
			case h.number != "":
				h.level, level = countedLeadInLevel, detailLeadInLevel
			default:
				h.level = level
			}
			found = append(found, h)
		} else if number := itemNumber(line); number > 0 && line.Indent() == 0 {
			if number > 1 && sinceItem >= 0 {
				between := found[sinceItem:]
				found = found[:sinceItem]
				for _, h := range between {
					if h.isStep() || h.line == lastText {
						found = append(found, h)
					} else {
						inItems[h.title] = true
					}
				}
			}
			sinceItem = len(found)
		}
		lastText = i
	}
	byLine := make(map[int]*heading, len(found))
	for _, h := range found {
		byLine[h.line] = h
	}
	return byLine
}

// leadInAt gives the heading that a line stands for, or nil.
func leadInAt(doc *markdown.Document, at int) *heading {
	line := doc.Lines[at]
	text := withoutItemMark(strings.TrimSpace(line.Text))
	isText := !line.Literal && !isItem(line) && !isBox(line) && !isRow(line) && !strings.HasPrefix(text, ">")
	if !isText || line.Indent() > 1 || len(text) > maxLeadInBytes {
		return nil
	}
	h := &heading{title: strings.TrimSpace(line.Text), line: at, isLeadIn: true}
	isSentence := strings.HasSuffix(strings.TrimRight(text, "*"), ".")
	if n := ordinalOf(text); setOff().MatchString(text) && !isSentence || n.isStep() && countsAlone(text, n) {
		h.ordinal = n
		return h
	}
	opensList := len(strings.Fields(text)) <= maxClauseWords && at+1 < len(doc.Lines) && isItem(doc.Lines[at+1])
	isLabel := finishedWords.isAllOf(text) || openWords.isAllOf(text)
	if isLabel && !isSentence || strings.HasSuffix(text, ":") && (opensList || saysWhatFollows(text)) {
		return h
	}
	return nil
}

// countsAlone tells "Step 2: Storage" from a sentence such as "Step 2 needs a key".
func countsAlone(text string, n ordinal) bool {
	_, rest, _ := strings.Cut(text, n.number)
	rest = strings.TrimLeft(strings.TrimPrefix(rest, n.word), " ")
	return rest == "" || strings.IndexAny(rest, separators+"*(（") == 0
}

func saysWhatFollows(text string) bool {
	return explains(text) ||
		isAboutAny(text, workWords, openWords, priorityWords, finishedWords, laterWords, optionalWords, criteriaWords)
}

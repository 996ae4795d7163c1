package checklist

import (
	"regexp"
	"strings"
	"sync"
)

// This file is about tasks whose progress is told in words or with a tick, since they have no checkbox.

const (
	ticks = "✅✓✔☑"
	// openSigns are what people put on work that is not finished.
	openSigns = "❌⚠🚧⏳🔄" + emptyBoxes
	doneWords = "done|completed|complete|finished|shipped|implemented|executed|completado|completada|concluído|" +
		"concluída|terminé|erledigt|выполнено|выполнен|выполнил|готово|сделано|已完成|完了|완료"
)

var doneWordList = strings.Split(doneWords, "|")

type progressPatterns struct {
	doneTitle, doneItem, doneAlone, doneRemark, qualified *regexp.Regexp
	field, doneDate, doneValue, openValue                 *regexp.Regexp
	// A tick before a word such as "ready" only says that the work may start.
	readyValue, readyTitle *regexp.Regexp
}

var progress = sync.OnceValue(func() progressPatterns {
	const (
		tick     = `[` + ticks + `]`
		emphasis = "[\\s*_`]*"
		label    = `(?:Status|STATUS|Statut|Estado|Статус|状态|狀態|상태)(?: ?[(（]\pL+[)）])?`
		doneWord = `(?i:(?:fully )?(?:` + doneWords + `))`
		openWord = `(?i:ready|approved|accepted|planned|proposed|draft|pending|(?:re)?open(?:ed)?|to ?do|blocked|` +
			`not started|in review)\b`
	)
	return progressPatterns{
		doneTitle: regexp.MustCompile(strings.Join([]string{
			`\[[xX]\]`,
			`^[*_ \d.]*(?:` + tick + `|~~)`,
			tick + `[^\pL]*(?:\pL+[^\pL]*)?(?:\(.*\))?$`,
			`[:：|] *` + tick,
			`(?:[(\[（—–|]| -)[ *]*` + doneWord + `[^\pL]*$`,
			`[(\[（|:：—–][ *]*100 ?%[^\pL]*$`,
			`[(\[（|] *` + doneWord + ` *[^\pL\s]`,
			`\b(?:DONE|COMPLETED?)\b[^\pL]*$`,
		}, "|")),
		doneItem: regexp.MustCompile(strings.Join([]string{
			`^[*_ ]*(?:` + tick + `|~~|DONE\b|[(\[]` + doneWord + `[)\]])`,
			tick + `[^\pL]*(?:$|` + doneWord + `)`,
			`(?:[(\[（—–]| -)[ *]*` + doneWord + `[^\pL]*$`,
			`\*\*DONE\*\*`,
		}, "|")),
		qualified: regexp.MustCompile(`(?i)\b(?:not|partial(?:ly)?|partly|mostly|nearly|almost|half|\d\d? ?%)` +
			`[ -](?:yet )?` + doneWord + `|` + tick + `\W*(?:partial|mostly|in progress)|` +
			doneWord + `\?|\(ready | only\)|coverage[ :|(\[]*100 ?%[ |)\]]*$`),
		field:     regexp.MustCompile(`^[\s*_>-]*` + label + `[*_]*\s*[:：]` + emphasis + `(.*?)` + emphasis + `$`),
		doneDate:  regexp.MustCompile(`^[^\pL\d]*(` + doneWord + `)(?: on)?[^\pL\d]*\d{4}-\d\d-\d\d[^\pL]*$`),
		doneValue: regexp.MustCompile(`^[^\pL]*(?:` + tick + `|\[[xX]\]|` + doneWord + `(?:$|[^\pL]))`),
		doneAlone: regexp.MustCompile(`(?:^|[:：|(（—–]| -)[^\pL\d]*(?:` + doneWord + `|100 ?%)[^\pL]*(?:$|[|(（])|` +
			`: completed with `),
		readyValue: regexp.MustCompile(`^[^\pL]*` + tick + `[^\pL]*` + openWord),
		readyTitle: regexp.MustCompile(`\pL.*` + tick + `[^\pL]*` + openWord + `[^\pL]*$`),
		doneRemark: regexp.MustCompile(`(?i)[(\[（] *(?:` + doneWords + `)`),
		openValue:  regexp.MustCompile(`(?i)^[^\pL\d]*(?:pending|open|to ?do|not started|in[ _-]progress|planned|ready)$`),
	}
})

// titleSaysDone reports whether a heading, or a line of a summary, marks its subject as finished.
func titleSaysDone(title string) bool {
	if !maySayDone(title) || !progress().doneTitle.MatchString(title) {
		return false
	}
	return !progress().qualified.MatchString(title) && !progress().readyTitle.MatchString(title)
}

// itemSaysDone is stricter than titleSaysDone, since an item is a sentence that may have such words in it.
func itemSaysDone(text string) bool {
	if hasItemMark(text) {
		return true
	}
	return maySayDone(text) && progress().doneItem.MatchString(text) && !progress().qualified.MatchString(text)
}

// maySayDone spares most lines the patterns, which are slow.
func maySayDone(text string) bool {
	lower, mayMatch := strings.ToLower(text), strings.ContainsAny(text, ticks+"[~%")
	for _, word := range doneWordList {
		mayMatch = mayMatch || strings.Contains(lower, word)
	}
	return mayMatch
}

// headingSaysDone also takes a heading under which finished work is listed.
func headingSaysDone(title string) bool {
	return titleSaysDone(title) || finishedWords.isSubjectOf(title) && !openWords.isSubjectOf(title)
}

// statusOf gives the value of a "Status:" line, or "". A line such as "Completed: 2026-01-26" is one.
func statusOf(line string) string {
	if field := progress().field.FindStringSubmatch(line); field != nil {
		return field[1]
	}
	if dated := progress().doneDate.FindStringSubmatch(line); dated != nil {
		return dated[1]
	}
	return ""
}

// meansDone reports whether the value of a status says that the work is finished.
func meansDone(status string) bool {
	if !progress().doneValue.MatchString(status) {
		return false
	}
	return !progress().qualified.MatchString(status) && !progress().readyValue.MatchString(status)
}

// statesDone reports whether a line says in words, and without a limit, that its subject is finished. A tick may be mere
// decoration.
func statesDone(text string) bool {
	return progress().doneAlone.MatchString(text) && !progress().qualified.MatchString(text)
}

// remarksOnDone reports whether a title has a remark in brackets that may call it finished, as "(done in May)" does.
func remarksOnDone(title string) bool {
	return maySayDone(title) && progress().doneRemark.MatchString(title)
}

// readStatus follows the "Status:" line in the opening text of a section. The line is kept for write-back only if it
// says no more than that the task is open or done.
func (o *outline) readStatus(e *entry) {
	for i := e.line + 1; i < e.end && o.Lines[i].Level == 0; i++ {
		status := statusOf(o.Lines[i].Text)
		if status == "" || o.Lines[i].Literal {
			continue
		}
		saysDone := meansDone(status)
		e.done, e.hasStatus = saysDone || e.hasTickedHeading(), true
		isPlain := saysDone || progress().openValue.MatchString(status)
		if isPlain && progress().field.MatchString(o.Lines[i].Text) {
			e.status = i
		}
		return
	}
}

// hasTickedHeading reports whether a section's only checkbox is in its heading, and ticked. No status outweighs that.
func (e *entry) hasTickedHeading() bool {
	return len(e.boxes) == 0 && strings.EqualFold(e.headingMark, "[x]")
}

// setStatus replaces the value of a section's "Status:" line.
func (o *outline) setStatus(e *entry, status string) {
	line := &o.Lines[e.status]
	colon := strings.IndexAny(line.Raw, ":：")
	value := strings.Trim(line.Raw[colon:], ":：*_` \t\r\n")
	line.Raw = line.Raw[:colon] + strings.Replace(line.Raw[colon:], value, status, 1)
}

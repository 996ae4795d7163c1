package source

import (
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pawl/internal/discovery"
	"pawl/internal/plan"
)

func logTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// parseSession takes an empty file for an empty log.
func parseSession(file, content string) *document {
	if strings.TrimSpace(discovery.Clean(content)) == "" {
		content = "[]\n"
	}
	d := parseJSON(file, content)
	if d.problems == nil && !d.root.IsArray() {
		d.fail(d.root, "", "expected a list of events; put them between [ and ], or delete the file")
	}
	return d
}

type sessionRow struct{ event, task, time string }

func sessionRows(name string, m mark) []sessionRow {
	var rows []sessionRow
	for i, start := range m.Attempts {
		if i > 0 {
			rows = append(rows, sessionRow{"retry", name, logTime(start)})
		}
		rows = append(rows, sessionRow{"start", name, logTime(start)})
	}
	if !m.Failed {
		rows = append(rows, sessionRow{"done", name, logTime(m.Finished)})
	}
	return rows
}

// lastStarts holds each task's latest start among the rows read so far.
type lastStarts map[string]string

// identify gives what tells a row from others. An attempt is done only once,
// so that row goes by the attempt's start, whatever time it carries itself.
func (starts lastStarts) identify(row sessionRow) sessionRow {
	if row.event == "start" {
		starts[row.task] = row.time
	} else if start, ok := starts[row.task]; ok && row.event == "done" {
		row.time = start
	}
	return row
}

// appendSession adds the rows that the log does not have yet.
func appendSession(c *changes, dir string, rows []sessionRow) error {
	file := path.Join(dir, sessionFile)
	return c.editOrCreate(file, func(content string) (string, error) {
		d := parseSession(file, content)
		if d.problems != nil {
			return "", d.problems
		}
		logged, old, added := map[sessionRow]bool{}, lastStarts{}, lastStarts{}
		d.root.ForEach(func(_, row gjson.Result) bool {
			logged[old.identify(sessionRow{row.Get("event").Str, row.Get("task").Str, row.Get("time").Str})] = true
			return true
		})
		l := layoutOf(d.content, 0, d.root)
		var raws []string
		for _, row := range rows {
			if !logged[added.identify(row)] {
				raws = append(raws, l.object("event", row.event, "task", row.task, "time", row.time))
			}
		}
		if raws == nil {
			return content, nil
		}
		return applySplices(d.content, []splice{l.append(d.root, raws)}), nil
	})
}

const actionContinue = "stop_continue"

// history is what the log of a one-list queue says.
type history struct {
	// passed holds the stops that a person has approved.
	passed map[plan.TaskID]bool
	// finished holds the task files whose last move was to a finished state.
	finished map[string]bool
	lines    map[string]bool
}

func parseHistory(content string) *history {
	h := &history{passed: map[plan.TaskID]bool{}, finished: map[string]bool{}, lines: map[string]bool{}}
	for line := range strings.Lines(discovery.Clean(content)) {
		h.lines[strings.TrimSpace(line)] = true
		row := gjson.Parse(line)
		if to := row.Get("to").Str; row.Get("action").Str == actionContinue {
			h.passed[plan.TaskID(scalar(row.Get("stop")))] = true
		} else if to != "" {
			h.finished[row.Get("task").Str] = isFinished(to)
		}
	}
	return h
}

func historyLine(at time.Time, action, rest string) string {
	return `{"timestamp":` + quote(logTime(at)) + `,"action":` + quote(action) + "," + rest + "}"
}

// historyLines tell how a task went from one state to another.
func historyLines(name, from, to string, m mark) []string {
	task := `"task":` + quote(name)
	move := func(from, to string) string { return task + `,"from":` + quote(from) + `,"to":` + quote(to) }
	var lines []string
	elapsed := ""
	if len(m.Attempts) > 0 {
		if from != stateInProgress {
			lines = append(lines, historyLine(m.Attempts[0], "start", move(from, stateInProgress)))
		}
		from, elapsed = stateInProgress, `,"elapsed_seconds":`+strconv.Itoa(int(m.Finished.Sub(m.Attempts[0]).Seconds()))
	}
	action := "done"
	if m.Failed {
		action = "fail"
	}
	return append(lines, historyLine(m.Finished, action, move(from, to)+elapsed))
}

func appendLines(content string, lines []string) string {
	if lines == nil {
		return content
	}
	lineEnd := discovery.LineEnd(content)
	if discovery.Clean(content) != "" && !strings.HasSuffix(content, "\n") {
		content += lineEnd
	}
	return content + strings.Join(lines, lineEnd) + lineEnd
}

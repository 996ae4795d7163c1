package queue

import (
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pawl/internal/plan"
	"pawl/internal/source/jsonplan"
	"pawl/internal/source/planfile"
)

func logTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// parseSession takes an empty file for an empty log.
func parseSession(file, content string) *jsonplan.Document {
	if strings.TrimSpace(planfile.Clean(content)) == "" {
		content = "[]\n"
	}
	d := jsonplan.Parse(file, content)
	if d.Problems == nil && !d.Root.IsArray() {
		d.Fail(d.Root, "", "expected a list of events; put them between [ and ], or delete the file")
	}
	return d
}

type sessionRow struct{ event, task, time string }

func sessionRows(name string, m planfile.Mark) []sessionRow {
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

// identify gives the key by which a row is known to be logged already. A "done" row is keyed by the start of its
// attempt, since the time at which it was written differs when progress is recorded a second time.
func (starts lastStarts) identify(row sessionRow) sessionRow {
	if row.event == "start" {
		starts[row.task] = row.time
	} else if start, ok := starts[row.task]; ok && row.event == "done" {
		row.time = start
	}
	return row
}

// appendSession adds the rows that the log does not have yet.
func appendSession(c *planfile.Changes, dir string, rows []sessionRow) error {
	file := path.Join(dir, sessionFile)
	return c.EditOrCreate(file, func(content string) (string, error) {
		d := parseSession(file, content)
		if d.Problems != nil {
			return "", d.Problems
		}
		logged, old, added := map[sessionRow]bool{}, lastStarts{}, lastStarts{}
		d.Root.ForEach(func(_, row gjson.Result) bool {
			read := sessionRow{row.Get("event").Str, row.Get("task").Str, row.Get("time").Str}
			logged[old.identify(read)] = true
			return true
		})
		l := jsonplan.LayoutOf(d.Content, 0, d.Root)
		var raws []string
		for _, row := range rows {
			if !logged[added.identify(row)] {
				raws = append(raws, l.Object("event", row.event, "task", row.task, "time", row.time))
			}
		}
		if raws == nil {
			return content, nil
		}
		return jsonplan.ApplySplices(d.Content, []jsonplan.Splice{l.Append(d.Root, raws)}), nil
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
	for line := range strings.Lines(planfile.Clean(content)) {
		h.lines[strings.TrimSpace(line)] = true
		row := gjson.Parse(line)
		to := row.Get("to").Str
		if row.Get("action").Str == actionContinue {
			h.passed[plan.TaskID(jsonplan.Scalar(row.Get("stop")))] = true
		} else if to != "" {
			h.finished[row.Get("task").Str] = isFinished(to)
		}
	}
	return h
}

// passStop gives the line that logs a stop as approved, unless there is nothing new to log.
func (h *history) passStop(id plan.TaskID, m planfile.Mark) []string {
	if m.Failed || h.passed[id] {
		return nil
	}
	h.passed[id] = true
	return []string{historyLine(m.Finished, actionContinue, `"stop":`+jsonplan.Quote(string(id)))}
}

func historyLine(at time.Time, action, rest string) string {
	return `{"timestamp":` + jsonplan.Quote(logTime(at)) + `,"action":` + jsonplan.Quote(action) + "," + rest + "}"
}

// historyLines tell how a task went from one state to another.
func historyLines(name, from, to string, m planfile.Mark) []string {
	task := `"task":` + jsonplan.Quote(name)
	move := func(from, to string) string {
		return task + `,"from":` + jsonplan.Quote(from) + `,"to":` + jsonplan.Quote(to)
	}
	var lines []string
	elapsed := ""
	if len(m.Attempts) > 0 {
		if from != stateInProgress {
			lines = append(lines, historyLine(m.Attempts[0], "start", move(from, stateInProgress)))
		}
		from = stateInProgress
		elapsed = `,"elapsed_seconds":` + strconv.Itoa(int(m.Finished.Sub(m.Attempts[0]).Seconds()))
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
	lineEnd := planfile.LineEnd(content)
	if planfile.Clean(content) != "" && !strings.HasSuffix(content, "\n") {
		content += lineEnd
	}
	return content + strings.Join(lines, lineEnd) + lineEnd
}

package step

import (
	"context"
	"regexp"
	"strings"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/plan"
)

// trailerLines matches what Trailers writes.
var trailerLines = regexp.MustCompile(`(?m)^Pawl-Task: (.*)\nPawl-Run: (.*)$`)

// TasksNamed gives the tasks of a run that a commit message has the trailers of. A squash may have several.
func TasksNamed(message string, run event.RunID) (tasks []plan.TaskID) {
	for _, match := range trailerLines.FindAllStringSubmatch(message, -1) {
		if match[2] == string(run) {
			tasks = append(tasks, plan.TaskID(match[1]))
		}
	}
	return tasks
}

// commitCarried makes a carried commit again, with its own author and message. It has been through the hooks before.
func (p *Performer) commitCarried(
	ctx context.Context, job *Job, entry *core.Entry, tip gitid.Rev, tree gitid.Tree,
) (gitid.Rev, error) {
	text, err := p.Repo.Message(ctx, entry.Original)
	if err != nil {
		return gitid.Rev{}, err
	}
	text = strings.TrimSpace(trailerLines.ReplaceAllString(text, "")) + "\n\n" + Trailers(entry.Task, job.Run.Run)
	return p.Repo.CommitAgain(ctx, entry.Original, tree, text, tip.Commit)
}

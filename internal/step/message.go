package step

import (
	"cmp"
	"fmt"
	"strings"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/safe"
)

// message is a commit message.
type message struct {
	subject, trailers string
	// standard is the subject that pawl would give, where a builder has given another.
	standard string
}

func (m message) String() string { return m.subject + "\n\n" + m.trailers }

// restoredIn puts the trailers back into a message that a hook rewrote without them.
func (m message) restoredIn(text string) string {
	if strings.Contains(text, strings.TrimSpace(m.trailers)) {
		return text
	}
	return strings.TrimSpace(text) + "\n\n" + m.trailers
}

// Trailers are the lines by which a commit names its task and its run.
func Trailers(task plan.TaskID, run event.RunID) string {
	return fmt.Sprintf("Pawl-Task: %s\n%s", safe.Line(string(task)), runTrailer(run))
}

func runTrailer(run event.RunID) string { return fmt.Sprintf("Pawl-Run: %s\n", run) }

// NamesRun reports whether a commit message has the trailer of a run.
func NamesRun(message string, run event.RunID) bool {
	return strings.Contains(message+"\n", "\n"+runTrailer(run))
}

func (p *Performer) message(job *Job, entry *core.Entry) message {
	template := cmp.Or(entry.Origin.Kind().Subject, p.Config.Commit.Subject)
	if entry.Group == "" {
		template = strings.Replace(template, "({group})", "", 1)
	}
	subject := strings.NewReplacer("{group}", entry.Group, "{title}", entry.Title, "{id}", string(entry.Task)).Replace(template)
	made := message{subject: cmp.Or(safe.Line(subject), string(entry.Task)), trailers: Trailers(entry.Task, job.Run.Run)}
	if own := safe.Line(entry.Subject); own != "" {
		made.subject, made.standard = own, made.subject
	}
	return made
}

package step

import (
	"context"
	"regexp"
	"strings"

	"pawl/internal/core"
	"pawl/internal/gitid"
)

var pawlTrailer = regexp.MustCompile(`(?m)^Pawl-(Task|Run): .*\n?`)

// commitCarried makes a carried commit again, with its own author and message. It has been through the hooks before.
func (p *Performer) commitCarried(ctx context.Context, job *Job, entry *core.Entry, tip gitid.Rev, tree gitid.Tree) (gitid.Rev, error) {
	text, err := p.Repo.Message(ctx, entry.Original)
	if err != nil {
		return gitid.Rev{}, err
	}
	text = strings.TrimSpace(pawlTrailer.ReplaceAllString(text, "")) + "\n\n" + Trailers(entry.Task, job.Run.Run)
	return p.Repo.CommitAgain(ctx, entry.Original, tree, text, tip.Commit)
}

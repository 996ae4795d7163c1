package view

import (
	"fmt"
	"slices"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/gitid"
)

// PullRequest is a run's pull request, or a unit's.
type PullRequest struct {
	Unit   string          `json:"unit,omitempty"`
	Run    event.RunID     `json:"run"`
	Branch gitid.Branch    `json:"branch"`
	Number int             `json:"number"`
	URL    string          `json:"url"`
	Status event.PullStage `json:"orch_status"`
}

// String gives the pull request in a line.
func (p PullRequest) String() string {
	return fmt.Sprintf("Pull request #%d (%s) is %s: %s", p.Number, p.Branch, p.Status, p.URL)
}

func pullRequests(s *core.State) (all []PullRequest) {
	for _, p := range s.Pulls() {
		all = append(all, PullRequest{p.Run.Unit, p.Run.Run, p.Run.Branch, p.Number, p.URL, p.Stage})
	}
	return all
}

// pullRequestOf gives the latest pull request that holds the task, or nil.
func pullRequestOf(s *core.State, t *core.Task) *PullRequest {
	for _, p := range slices.Backward(pullRequests(s)) {
		if p.Unit == "" || p.Unit == t.ID.Unit() {
			return &p
		}
	}
	return nil
}

// awaitsMerge reports whether the task's unit starts only once other units have merged.
func awaitsMerge(s *core.State, t *core.Task) bool {
	return s.Run.HeadsSeries() && t.Stage == event.StagePending && slices.ContainsFunc(pullRequests(s), func(p PullRequest) bool {
		return p.Status != event.PullMerged && t.ComesAfter(p.Unit)
	})
}

// afterPulls says what goes on from a complete run that has pull requests.
func (s *Status) afterPulls() string {
	if slices.ContainsFunc(s.PullRequests, func(p PullRequest) bool { return p.Status != event.PullMerged }) {
		return "`pawl resume` takes in what reviewers have said, and `pawl resume --merge` merges once they approve."
	}
	return "`git pull` brings the merged work into your checkout."
}

// pulled tells what has changed about the pull request.
func (st *story) pulled(before, now *event.Pull) {
	switch {
	case now.Waits != nil:
		st.add(LineWaiting, "", now.Waits.Code, "%s", now.Waits.Message)
	case now.Stage != before.Stage:
		st.add(LineNote, "", "", "%s", PullRequest{Branch: st.s.Run.Branch, Number: now.Number, URL: now.URL, Status: now.Stage})
	case before.Intent == event.PullPush && now.Intent == "":
		st.add(LineNote, "", "", "pushed %s at %s", st.s.Run.Branch, now.Pushed.Short())
	}
}

package pull

import (
	"fmt"
	"slices"
	"time"

	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/forge"
	"pawl/internal/gitid"
	"pawl/internal/plan"
	"pawl/internal/view"
)

const (
	// gracePolls is how long CI has to show up, before a commit without checks counts as green.
	gracePolls = 4
	// maxCatchUps bounds how often one process merges the remote's new commits in.
	maxCatchUps = 20
)

// act is the one thing to do next.
type act int

const (
	actIdle act = iota // the run itself is at work
	actLook
	actWait
	actHold
	actFinish
	actNoteMerged
	actNoteInReview
	actRecordNumber
	actTakeBase
	actTakeHead
	actFeedBack
	actPush
	actCreate
	actDescribe
	actReply
	actMerge
)

// standing is what decisions need of a run's state.
type standing struct {
	event.Pull
	tip gitid.Commit
	// alike are the commits whose approval holds for the tip.
	alike                             []gitid.Commit
	atRest, empty, numberDue, merging bool
	// answered holds the ids of the feedback that has its task, and rounds counts those tasks.
	answered []string
	rounds   int
	// unreplied is a landed feedback task without its comment.
	unreplied plan.TaskID
}

// sight is what the remote last showed.
type sight struct {
	pull    forge.Pull
	remarks []forge.Remark
	checks  []forge.Check
	// baseIn and headIn say that the tip holds the remote's base, and the pull request's head.
	baseIn, headIn bool
	// strayed is set if the pull request goes into another branch than the run's base.
	strayed bool
}

// situation is all that the next act depends on.
type situation struct {
	standing
	// seen is nil when something has happened since the last look.
	seen  *sight
	rules config.PullRequests
	// since is when pawl last did anything but wait.
	now, since time.Time
	catchUps   int
}

// decide gives the next act, and for actHold the reason.
func (s *situation) decide() (act, *event.Reason) {
	switch {
	case s.Merged():
		return actFinish, nil
	case !s.atRest:
		return actIdle, nil
	case s.empty:
		return actFinish, nil
	case s.seen == nil:
		return actLook, nil
	case s.Number == 0:
		return s.toOpen(), nil
	case s.seen.pull.Merged:
		return actNoteMerged, nil
	case !s.seen.pull.Open:
		return s.hold(event.CodePullClosed, "was closed without being merged", "reopen it")
	case s.seen.strayed:
		return s.hold(event.CodePullRetargeted, fmt.Sprintf("goes into %s, which is not this run's base", s.seen.pull.Base),
			"change its base back, or set pull_requests.base in "+config.FileName)
	case !s.seen.headIn:
		return s.catchUp(actTakeHead)
	}
	if next, behind := s.toPublish(); behind {
		return next, nil
	}
	return s.onPublished()
}

func (s *situation) toOpen() act {
	switch {
	case s.Pushed == "" && s.Intent == "" && !s.seen.baseIn && s.catchUps == 0:
		return actTakeBase
	case s.Pushed != s.tip:
		return actPush
	}
	return actCreate
}

// toPublish gives what the pull request lacks of the run.
func (s *situation) toPublish() (next act, behind bool) {
	switch {
	case s.numberDue:
		return actRecordNumber, true
	case s.Pushed != s.tip:
		return actPush, true
	case s.Described != s.tip:
		return actDescribe, true
	}
	return actReply, s.unreplied != ""
}

// onPublished answers CI and the reviewers. A moved base is taken in last,
// unless it conflicts: every push starts CI again.
func (s *situation) onPublished() (act, *event.Reason) {
	ci := s.ci()
	switch {
	case s.seen.pull.Head != s.tip:
		return s.awaitMachines("does not show " + s.tip.Short() + ", which pawl pushed")
	case !s.feedback().isEmpty():
		return actFeedBack, nil
	case s.seen.pull.Conflicts && !s.seen.baseIn:
		return s.catchUp(actTakeBase)
	case ci == forge.Pending:
		return s.awaitMachines("has checks that have not finished")
	case ci != forge.Passed:
		return s.hold(event.CodeCIFailed, "has checks that did not pass: "+s.unpassed(), "run them again or push a fix")
	case s.Stage == event.PullOpen, s.Stage == event.PullMerging && !s.approved():
		return actNoteInReview, nil
	case !s.merging && (s.seen.baseIn || s.catchUps > 0):
		return actFinish, nil
	case s.merging && !s.approved():
		return s.awaitApproval()
	case !s.seen.baseIn:
		return s.catchUp(actTakeBase)
	case !s.seen.pull.Mergeable:
		return s.awaitMachines("is not shown as mergeable")
	}
	return actMerge, nil
}

func (s *situation) hold(code event.Code, what, fix string) (act, *event.Reason) {
	return actHold, &event.Reason{Code: code, Message: fmt.Sprintf("pull request #%d %s", s.Number, what), Fix: fix + ", then run `pawl resume`"}
}

func (s *situation) catchUp(take act) (act, *event.Reason) {
	if s.catchUps >= maxCatchUps {
		return s.hold(event.CodeBaseBusy, fmt.Sprintf("has fallen behind %d times", maxCatchUps), "merge it yourself or wait for a quieter time")
	}
	return take, nil
}

func (s *situation) awaitMachines(what string) (act, *event.Reason) {
	if s.now.Sub(s.since) < s.rules.CIWait {
		return actWait, nil
	}
	return s.hold(event.CodeCIUnfinished, what+" after "+view.Duration(s.rules.CIWait), "see what holds it up on GitHub")
}

func (s *situation) awaitApproval() (act, *event.Reason) {
	if s.now.Sub(s.since) < s.rules.ReviewWait {
		return actWait, nil
	}
	return s.hold(event.CodePullUnapproved, "is not approved at "+s.tip.Short(), "have someone with write access approve it")
}

// ci sums up the checks of the pushed commit.
func (s *situation) ci() (state forge.CheckState) {
	if len(s.seen.checks) == 0 && (s.HasCI || s.now.Sub(s.PushedAt) < gracePolls*s.rules.Poll) {
		return forge.Pending
	}
	for _, check := range s.seen.checks {
		state = max(state, check.State)
	}
	return state
}

func (s *situation) unpassed() string {
	var names []string
	for _, check := range s.seen.checks {
		if check.State != forge.Passed {
			names = append(names, check.Name)
		}
	}
	return view.List(names, 5)
}

// approved reports whether someone with write access approves this work, and none still asks for changes.
func (s *situation) approved() (approved bool) {
	latest := map[string]forge.Remark{}
	for _, remark := range s.seen.remarks {
		if remark.Writer && remark.Verdict != "" {
			latest[remark.Author] = remark
		}
	}
	for _, review := range latest {
		if review.Verdict == forge.ChangesRequested {
			return false
		}
		approved = approved || review.Verdict == forge.Approved && slices.Contains(s.alike, review.Commit)
	}
	return approved
}

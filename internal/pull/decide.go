package pull

import (
	"crypto/sha256"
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
	// retryPolls is how long a refused merge is left alone while nothing new is said.
	retryPolls = 20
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
	actNoteSettled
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
	tip  gitid.Commit
	tree gitid.Tree
	// alike are the commits whose approval holds for the tip.
	alike                             []gitid.Commit
	atRest, empty, numberDue, merging bool
	// replaced are the tips from before each rebase.
	replaced []gitid.Commit
	// fromBase is the newest commit that the run took from the base, if any.
	fromBase gitid.Commit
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
	// required are the checks that the base's rules demand.
	required []forge.Requirement
	// ciWithheld is set if the host has CI for the pull request that it will not start unasked.
	ciWithheld bool
	// baseIn and headIn say that the tip holds the remote's base, and the pull request's head.
	baseIn, headIn bool
	// strayed is set if the pull request goes into another branch than the run's base.
	strayed bool
}

// watch tells for how long the checks have stood as they do.
type watch struct {
	// digest stands for the pushed commit and the name and state of each of its checks.
	digest string
	// first and last are the earliest and the latest time at which they were read so.
	first, last time.Time
}

// refusal is a merge that the base's rules do not allow yet.
type refusal struct {
	message string
	// at, head and remarks say when that was, for which commit, and how much had been said.
	at      time.Time
	head    gitid.Commit
	remarks int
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
	watched    watch
	refusal    refusal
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
		return s.awaitCI()
	case s.Settled != s.watched.digest:
		return actNoteSettled, nil
	case ci != forge.Passed:
		return s.hold(event.CodeCIFailed, "has checks that did not pass: "+s.unpassed(), "run them again or push a fix")
	case s.Stage == event.PullOpen, s.Stage == event.PullMerging && !s.approved():
		return actNoteInReview, nil
	case !s.merging && (s.seen.baseIn || s.catchUps > 0):
		return actFinish, nil
	case s.merging && !s.approved():
		return s.awaitPeople("is not approved at "+s.tip.Short(), "have someone with write access approve it")
	case s.merging && s.seen.pull.Blocked:
		return s.awaitPeople("does not meet its base branch's rules",
			"see on GitHub what it lacks, such as another approval")
	case s.refusalStands():
		return s.awaitPeople("may not be merged yet: "+s.refusal.message, "meet the base branch's rules")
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

func (s *situation) awaitPeople(what, fix string) (act, *event.Reason) {
	if s.now.Sub(s.since) < s.rules.ReviewWait {
		return actWait, nil
	}
	return s.hold(event.CodePullUnapproved, what, fix)
}

// refusalStands reports whether asking for the merge again would be in vain, or has gone on for too long.
func (s *situation) refusalStands() bool {
	if s.refusal.head != s.tip || s.refusal.remarks != len(s.seen.remarks) {
		return false
	}
	return s.now.Sub(s.refusal.at) < retryPolls*s.rules.Poll || s.now.Sub(s.since) >= s.rules.ReviewWait
}

// awaitCI says what a pending CI lacks.
func (s *situation) awaitCI() (act, *event.Reason) {
	switch missing := s.missingChecks(); {
	case s.reported() == forge.Pending:
		return s.awaitMachines("has checks that have not finished")
	case !s.settled():
		return s.awaitSettling()
	case s.ciNotStarted():
		return s.hold(event.CodeCINotStarted, "has had no CI, since the token of a CI job starts none",
			"close and reopen it yourself, and give pawl a person's or an app's token from now on")
	case len(missing) > 0:
		return s.awaitMachines("lacks required checks (" + view.List(missing, 5) + ")")
	}
	return s.awaitMachines("has no checks, unlike its earlier commits,")
}

// awaitSettling lets checks that ended within ci_wait settle, however little of that is left.
func (s *situation) awaitSettling() (act, *event.Reason) {
	if s.watched.first.Sub(s.since) < s.rules.CIWait {
		return actWait, nil
	}
	return s.awaitMachines("has checks that still change")
}

// noteChecks takes in that the checks have just been read.
func (s *situation) noteChecks(now time.Time) {
	states := make([]string, len(s.seen.checks))
	for i, check := range s.seen.checks {
		states[i] = fmt.Sprintf("%q %d", check.Name, check.State)
	}
	slices.Sort(states)
	digest := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, s.Pushed, states)))
	if digest != s.watched.digest {
		s.watched = watch{digest: digest, first: now}
	}
	s.watched.last = now
}

// settled reports whether the checks have stood still for so long that no further one is expected.
func (s *situation) settled() bool {
	return s.watched.digest == s.Settled || s.watched.last.Sub(s.watched.first) >= s.rules.CISettle
}

// ci sums up the checks of the pushed commit, those that are still to come included.
func (s *situation) ci() forge.CheckState {
	state := s.reported()
	lacking := len(s.missingChecks()) > 0 || s.ciNotStarted() || s.HasCI && len(s.seen.checks) == 0
	// After a failure, a check that depends on the failed one may never come.
	if !s.settled() || state == forge.Passed && lacking {
		return forge.Pending
	}
	return state
}

// reported sums up the checks that are there.
func (s *situation) reported() (state forge.CheckState) {
	for _, check := range s.seen.checks {
		state = max(state, check.State)
	}
	return state
}

// missingChecks names the required checks that have not reported.
func (s *situation) missingChecks() (names []string) {
	for _, required := range s.seen.required {
		if !slices.ContainsFunc(s.seen.checks, required.MetBy) && !slices.Contains(names, required.Name) {
			names = append(names, required.Name)
		}
	}
	return names
}

func (s *situation) ciNotStarted() bool {
	started := slices.ContainsFunc(s.seen.checks, func(check forge.Check) bool { return check.Native })
	return s.seen.ciWithheld && !started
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
		if review.Verdict == event.ChangesRequested {
			return false
		}
		approved = approved || review.Verdict == event.Approved && slices.Contains(s.alike, review.Commit)
	}
	return approved
}

package pr_test

import (
	"strings"
	"testing"

	"pawl/internal/testkit/must"
)

// approved gives a team whose pull request is open and approved, and which waits little for another approval.
func approved(t *testing.T) *team {
	w := newTeam(t, "a")
	w.Pawl(0, "run", "--pr")
	w.approve(1)
	w.configure("poll:", "review_wait: 50ms, poll:")
	return w
}

func (w *team) commitHere(file string) {
	w.Write(file, "")
	w.Git("add", file)
	w.Git("commit", "--quiet", "-m", "Add "+file)
}

func TestAnApprovalDoesNotCoverUnpushedCommits(t *testing.T) {
	w := approved(t)
	w.commitHere("unseen")
	has(t, w.Pawl(3, "resume", "--merge"), "[pr_not_approved]")
	must.Match(t, "merged", w.hub.Has("main", "unseen"), false)
}

func TestAnApprovalSurvivesABaseThatComesByTheCheckout(t *testing.T) {
	w := approved(t)
	w.commitHere("pushed")
	w.Git("push", "--quiet", "origin", "main")
	w.Pawl(0, "resume", "--merge")
	must.Match(t, "merged", w.hub.Has("main", "a-1"), true)
}

func TestAnApprovalDoesNotCoverAPushThatIsMergedIn(t *testing.T) {
	w := approved(t)
	w.commitHere("pushed")
	w.Git("push", "--quiet", "origin", "main")
	w.hub.Commit(branch, "unseen", "")
	has(t, w.Pawl(3, "resume", "--merge"), "[pr_not_approved]")
}

func TestAPullRequestWithAnotherBaseIsNotMergedAndIsToldOnce(t *testing.T) {
	w := approved(t)
	w.configure("pull_requests:", notifying)
	w.hub.Git("branch", "release", "main")
	w.hub.SetBase(1, "release")
	has(t, w.Pawl(3, "resume", "--merge"), "[pr_other_base]", "goes into release")
	w.Pawl(3, "resume")
	must.Match(t, "notifications", strings.Count(w.out("told"), "pr_other_base"), 1)
	w.hub.SetBase(1, "main")
	w.Pawl(0, "resume")
	must.Match(t, "merged", w.hub.Has("main", "a-1"), true)
}

const notifying = "notify: [{command: 'cat >> $OUT/told'}]\npull_requests:"

func TestUnitsThatWaitForAMergeSaySoOnce(t *testing.T) {
	w := newTeam(t, "a", "b:a")
	w.configure("pull_requests:", notifying)
	w.Pawl(3, "run", "--pr=unit")
	told := w.out("told")
	has(t, told, "Unit a of specs/tasks is complete", `"code":"pr_not_merged"`, `"tasks":{"complete":1,"pending":1}`)
	w.Pawl(3, "resume")
	must.Match(t, "notifications after a resume", w.out("told"), told)
}

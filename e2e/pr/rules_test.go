package pr_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	hub "pawl/internal/testkit/githubstub"
	"pawl/internal/testkit/must"
)

var signedCLA = hub.Check{Name: "cla", Result: "success", Status: true}

func (w *team) setChecks(checks ...hub.Check) {
	w.hub.SetCI(func(string) []hub.Check { return checks })
}

func TestACheckThatReportsLateIsWaitedFor(t *testing.T) {
	w := newTeam(t, "a")
	w.configure("ci_settle: 20ms, ", "")
	w.approveAll()
	var reads atomic.Int32
	w.hub.SetCI(func(string) []hub.Check {
		if reads.Add(1) > 9 {
			return []hub.Check{signedCLA, {Name: "test", Result: "failure"}}
		}
		return []hub.Check{signedCLA}
	})
	running := w.Start("run", "--pr", "--merge")
	running.Await("feedback:1")
	must.Match(t, "merged", w.hub.Has("main", "a-1"), false)
}

func TestRequiredChecksAreWaitedFor(t *testing.T) {
	w := newTeam(t, "a")
	w.configure("poll:", "ci_wait: 200ms, poll:")
	w.hub.SetRules(hub.Rules{Protection: []string{"test"}, Ruleset: []string{"lint"}, Bypass: true})
	w.setChecks(signedCLA)
	w.approveAll()
	has(t, w.Pawl(3, "run", "--pr", "--merge"), "[ci_unfinished]", "required checks (test", "lint)")

	w.Write("pawl.yaml", settings)
	w.setChecks(signedCLA, hub.Check{Name: "test", Result: "success"}, hub.Check{Name: "lint", Result: "success"})
	w.Pawl(0, "resume")
	must.Match(t, "merged", w.hub.Has("main", "a-1"), true)
}

func TestCIThatActionsDoesNotStartIsNotTakenForNone(t *testing.T) {
	w := newTeam(t, "a")
	w.Write(".github/workflows/ci.yml", "on: pull_request\n")
	w.Commit("Add CI")
	w.hub.ActAsActions()
	w.setChecks(signedCLA)
	w.approveAll()
	has(t, w.Pawl(3, "run", "--pr", "--merge"), "[ci_not_started]")

	w.setChecks(signedCLA, hub.Check{Name: "test", Result: "success"})
	w.Pawl(0, "resume")
	must.Match(t, "merged", w.hub.Has("main", "a-1"), true)
}

func TestTheNewestRunOfACheckCounts(t *testing.T) {
	w := newTeam(t, "a")
	w.setChecks(hub.Check{Name: "test", Result: "cancelled"}, hub.Check{Name: "test", Result: "success", Run: 1})
	w.Pawl(0, "run", "--pr")
}

func TestASecondApprovalIsWaitedFor(t *testing.T) {
	w := newTeam(t, "a")
	w.configure("poll:", "review_wait: 200ms, poll:")
	w.hub.SetRules(hub.Rules{Approvals: 2})
	w.approveAll()
	has(t, w.Pawl(3, "run", "--pr", "--merge"), "[pr_not_approved]", "base branch's rules")

	w.hub.SetRules(hub.Rules{Approvals: 2, Bypass: true})
	has(t, w.Pawl(3, "resume"), "[pr_not_approved]")

	w.hub.Say(1, hub.Remark{Author: hub.Colleague, State: "APPROVED"})
	w.Pawl(0, "resume")
	must.Match(t, "merged", w.hub.Has("main", "a-1"), true)
}

func TestATokenThatCannotReadChecksIsFoundBeforeAnythingIsSpent(t *testing.T) {
	w := newTeam(t, "a")
	w.hub.Intercept(func(answer http.ResponseWriter, r *http.Request, serve func()) {
		if strings.HasSuffix(r.URL.Path, "/check-runs") {
			hub.Refuse(answer, http.StatusForbidden, "Resource not accessible by personal access token")
			return
		}
		serve()
	})
	has(t, w.Pawl(3, "run", "--pr"), "may not read check runs")
	must.Match(t, "calls", w.out("calls"), "")
}

func TestAReplyComesWithWhatItAnswers(t *testing.T) {
	w := newTeam(t, "a")
	w.Pawl(0, "run", "--pr")
	first := w.hub.Say(1, hub.Remark{Author: hub.Reader, Path: "a-1", Line: 1, Body: "This needs a title."})
	w.hub.Say(1, hub.Remark{Author: hub.Reader, Path: "a-1", Line: 1, Body: "Unanswered."})
	w.hub.Say(1, hub.Remark{Author: hub.Writer, Path: "a-1", Line: 1, Body: "Yes, please do this", ReplyTo: first})
	w.hub.Say(1, hub.Remark{Author: "stranger", Body: "Mention it in the manual."})
	w.hub.Say(1, hub.Remark{Author: hub.Reader, Body: "Unanswered."})
	w.hub.Say(1, hub.Remark{Author: hub.Writer, Body: "@stranger Good idea."})
	w.Pawl(0, "resume")
	prompt := w.out("prompt-builder-feedback-1")
	has(t, prompt, "reader wrote earlier", "This needs a title.\n```", "Yes, please do this", "Mention it in the manual.")
	lacks(t, prompt, "Unanswered.")
}

func TestAnEnterpriseHostGetsOnlyItsOwnToken(t *testing.T) {
	w := newTeam(t, "a")
	w.put(filepath.Join(w.Home, "bin", "gh"), "#!/bin/sh\nexit 1\n")
	path := "PATH=" + filepath.Join(w.Home, "bin") + ":" + os.Getenv("PATH")
	// The stand-in is the proxy for that host.
	outside := slices.Clip(append(w.Env, path, "GH_REPO=git.example.com/"+hub.Repository))
	w.Env = outside
	has(t, w.Pawl(3, "run", "--pr"), "no token for git.example.com", "GH_ENTERPRISE_TOKEN")
	must.Match(t, "requests", len(w.hub.Requests()), 0)

	w.Env = append(outside, "GITHUB_TOKEN=for-another-host", "GH_ENTERPRISE_TOKEN="+hub.Token)
	w.Pawl(0, "run", "--pr")
	lacks(t, w.out("env"), hub.Token)

	w.Env = append(outside, "GITHUB_ACTIONS=true", "GITHUB_SERVER_URL=https://git.example.com")
	w.Pawl(0, "resume")
}

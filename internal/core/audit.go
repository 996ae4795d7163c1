package core

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/plan"
)

// nextAudit gives the audit once nothing more can land.
func (s *State) nextAudit(now time.Time) (event.Step, bool) {
	idle := len(s.flights) == 0 && s.Hold == nil && s.branch.unfinished == nil
	if !idle || !s.needsAudit() || s.index.merges+s.index.plans > 0 {
		return event.Step{}, false
	}
	if _, later := s.WakeAt(now); later {
		return event.Step{}, false
	}
	return event.Step{Kind: event.StepAudit, At: s.Tip, Final: s.index.open == 0}, true
}

func (s *State) needsAudit() bool {
	finalDue := s.index.open == 0 && !slices.Equal(s.branch.auditedFinal, s.policy().FinalChecks)
	return s.landedWork() && (s.branch.audited != s.Tip.Commit || finalDue)
}

// auditChecks lists each distinct check of this run with the last commit at
// which a task proved it. One that is waived or under repair is left out.
func (s *State) auditChecks(final bool) []AuditCheck {
	var checks []AuditCheck
	place := map[string]int{}
	note := func(command string, proven int) {
		if repair := s.branch.repairs[command]; repair != nil && !repair.Complete() {
			return
		}
		i, seen := place[command]
		if !seen {
			i, place[command] = len(checks), len(checks)
			checks = append(checks, AuditCheck{Command: command})
		}
		if proven >= 0 {
			checks[i].Since = proven + 1
		}
	}
	for i, t := range s.Landed {
		if !t.removed {
			for _, command := range s.ownChecks(t) {
				note(command, i)
			}
		}
	}
	if final {
		for _, command := range s.policy().FinalChecks {
			note(command, -1)
		}
	}
	return checks
}

// judgeAudit makes one repair for each commit that broke something. A check
// gets one repair: if it breaks again, a person decides.
func (s *State) judgeAudit(done *event.StepFinished) {
	var culprits []gitid.Commit
	broken := map[gitid.Commit][]event.CheckRun{}
	for _, run := range event.Blocking(done.Result.Checks) {
		if broken[run.Culprit] == nil {
			culprits = append(culprits, run.Culprit)
		}
		broken[run.Culprit] = append(broken[run.Culprit], run)
	}
	for _, culprit := range culprits {
		done.Added = append(done.Added, s.repair(s.NewID(event.FromRepair, len(done.Added)), broken[culprit]))
	}
}

func (s *State) repair(id plan.TaskID, runs []event.CheckRun) event.TaskAdded {
	first := runs[0]
	added := event.TaskAdded{Origin: event.FromRepair, Title: "Repair a check that fails on the finished branch"}
	why := &event.Reason{Code: event.CodeRegression, Message: fmt.Sprintf("`%s` fails in a fresh checkout of the branch", first.Command)}
	if first.Culprit != "" {
		added.Title = fmt.Sprintf("Repair the check that fails since %s", first.CulpritTask)
		why.Message += fmt.Sprintf(", since commit %s (%s)", first.Culprit.Short(), first.CulpritTask)
	}
	added.Move = event.Move{Task: id, To: event.Position{Stage: event.StagePending}, Why: why}
	var body strings.Builder
	fmt.Fprintf(&body, "%s. Find the cause and mend it, keeping what the other commits were meant to do.\n", why.Message)
	for _, run := range runs {
		added.Checks = append(added.Checks, run.Command)
		fmt.Fprintf(&body, "\n`%s` printed:\n\n%s\n", run.Command, run.Output)
		if s.branch.repairs[run.Command] != nil {
			added.To = event.Position{Stage: event.StageWaiting, Resume: event.StageBuild}
		}
	}
	added.Body = body.String()
	return added
}

// NewID names the next added task of an origin, passing over skip more.
func (s *State) NewID(origin event.Origin, skip int) plan.TaskID {
	for n := 1; ; n++ {
		id := plan.TaskID(fmt.Sprintf("%s:%d", origin, n))
		if s.Run.Unit != "" {
			id = plan.TaskID(s.Run.Unit) + "/" + id
		}
		if _, taken := s.byID[id]; !taken {
			if skip == 0 {
				return id
			}
			skip--
		}
	}
}

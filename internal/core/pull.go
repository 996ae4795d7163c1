package core

import (
	"slices"

	"pawl/internal/event"
	"pawl/internal/gitid"
)

// BranchPull is a pull request with the run that it is for.
type BranchPull struct {
	event.Pull
	Run event.RunStarted
}

// Pulls lists the run's pull request, or those of the units that a series includes.
func (s *State) Pulls() []BranchPull {
	if s.Pull.Number == 0 {
		return s.unitPulls
	}
	return []BranchPull{{s.Pull, s.Run}}
}

// TakenFromBase gives the newest commit that the branch has from the remote's base, or "" if it has none.
func (s *State) TakenFromBase() gitid.Commit {
	if s.Run.Unit != "" {
		return s.Start
	}
	for _, t := range slices.Backward(s.Landed) {
		if t.Origin() == event.FromMerge && t.Added.Source == event.SourceBase {
			return t.Added.Parent
		}
	}
	return ""
}

// alikeTips lists the tip, and the commits before it whose approval holds for it too.
func (s *State) alikeTips() []gitid.Commit { return append(slices.Clip(s.alike), s.Tip.Commit) }

// feedbackTask is the task that answers what was said of the pull request. It must
// keep the plan's checks passing. Past the bound on rounds, it waits for a person.
func (s *State) feedbackTask(feedback *event.Feedback) event.TaskAdded {
	title := feedback.Title
	added := event.TaskAdded{Origin: event.FromFeedback, Title: title, Body: feedback.Body, Answers: feedback.Answers}
	added.Transition = event.Transition{
		Task: s.NewID(event.FromFeedback, 0), To: event.Position{Stage: event.StagePending},
		Why: &event.Reason{Code: event.CodeFeedback, Message: title},
	}
	if len(s.feedbackTasks()) >= s.policy().Pulls.Rounds {
		added.To = event.Position{Stage: event.StageWaiting, Resume: event.StageBuild}
		added.Why = &event.Reason{
			Code: event.CodeFeedbackLimit, Message: title + ": the rounds in pull_requests.rounds are used up",
		}
	}
	for _, check := range s.landedChecks(false) {
		added.Checks = appendNew(added.Checks, check.List...)
	}
	return added
}

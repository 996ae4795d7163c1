package runner

import (
	"context"
	"slices"

	"pawl/internal/core"
	"pawl/internal/core/dialog"
	"pawl/internal/engine"
	"pawl/internal/event"
	"pawl/internal/loader"
	"pawl/internal/runs"
)

// weighDoubt gives what keeps a new run from beginning with a plan that pawl may have misread, or nil.
func (s *Session) weighDoubt(ctx context.Context, loaded *loader.Loaded) (Obstacle, error) {
	if !loaded.Doubted {
		return nil, nil
	}
	planned, err := s.runPlannedFrom(ctx, loaded.Path)
	switch {
	case err != nil:
		return nil, err
	case planned != nil:
		return GivenToPlanner{Path: loaded.Path, Run: planned}, nil
	case s.Request.StopAtDoubt && s.Request.Selection.IsAll():
		return Doubted{Plan: loaded.Plan, Warnings: s.warningsOf(loaded), HasPlanner: s.Settings.Roles.Planner != ""}, nil
	}
	return nil, nil
}

// runPlannedFrom gives the run in progress whose latest planning was of a file, or nil.
func (s *Session) runPlannedFrom(ctx context.Context, file string) (*event.RunStarted, error) {
	others, err := runs.Matching(s.Project, func(run *event.RunStarted) bool {
		return run.From == s.At.Branch && run.Folder == s.Folder && run.Plan != file && !run.Copied && !run.InSeries()
	})
	if err != nil || len(others) == 0 {
		return nil, err
	}
	instruction := loader.HandoverOfFile(ctx, s.Project, file).Instruction
	for _, other := range slices.Backward(others) {
		state, _, err := engine.Replay(other)
		if err != nil {
			continue // A run that cannot be read cannot go on either.
		}
		talk := state.Planning
		if talk == nil || talk.Stage == dialog.Cancelled || talk.Instruction != instruction {
			continue
		}
		fate, err := runs.FateOf(ctx, s.Project, state, s.At, s.Settings)
		if err != nil || fate != core.Ongoing {
			return nil, err
		}
		return &state.Run, nil
	}
	return nil, nil
}

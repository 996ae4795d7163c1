package session

import (
	"context"

	"pawl/internal/engine"
)

// executor gives what performs the run's steps.
func (s *Session) executor(context.Context) (engine.Executor, error) { return s.Performer, nil }

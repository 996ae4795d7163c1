package ndjson

import (
	"cmp"
	"crypto/rand"
	"time"

	"pawl/internal/agent"
	"pawl/internal/agent/ndjson/wire"
)

const (
	// maxSends is the first try of a key and its five restarts.
	maxSends = 6
	// unbounded stands in for the deadline of a call that has no timeout.
	unbounded = 365 * 24 * time.Hour
)

func newCommand(call agent.Call) (*wire.Command, error) {
	inputs, err := wire.ObjectOf(wire.Inputs{
		Inputs: call.Inputs, Prompt: call.Prompt, Model: call.Rung.Model, Thinking: call.Rung.Thinking,
		Attempt: call.Attempt, Round: call.Round, BudgetUSD: call.BudgetUSD,
	})
	return &wire.Command{
		MessageID: "cmd-" + rand.Text(),
		// It follows from the key, so an agent may replay the events that it kept for one.
		CorrelationID:  call.Key.Correlation(),
		TaskID:         call.Task,
		IdempotencyKey: call.Key,
		To:             wire.Address{Type: wire.TypeOf(call.Role)},
		Action:         call.Action,
		Inputs:         inputs,
		Version:        wire.Version{SnapshotID: call.Tree.Snapshot()},
		Deadline:       time.Now().Add(cmp.Or(call.Timeout, unbounded)).UTC(),
		Retry:          wire.Retry{Attempt: call.Restart, MaxAttempts: max(maxSends, call.Restart+1)},
	}, err
}

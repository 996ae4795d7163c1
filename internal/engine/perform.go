package engine

import (
	"context"
	"time"

	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/step"
)

// outcome is a step's result, and the SHA-256 of its receipt.
type outcome struct {
	key     event.Key
	result  event.Result
	receipt string
}

// perform runs a step, unless a receipt shows that it ran just before pawl died.
func (e *Engine) perform(ctx context.Context, job step.Job) outcome {
	// Moving and landing cost nothing and are safe to repeat.
	if job.Kind == event.StepMove || job.Kind == event.StepLand {
		return outcome{key: job.Key, result: e.executor.Perform(ctx, job)}
	}
	receipt, sum, err := e.Run.ReadReceipt(&job.Step)
	if err != nil || receipt == nil {
		receipt = &ledger.Receipt{
			Format: event.FormatVersion, Run: job.Run.Run, Snapshot: job.At.Tree.Snapshot(), Step: job.Step, Started: time.Now().UTC(),
		}
		receipt.Result = e.executor.Perform(ctx, job)
		receipt.Finished = time.Now().UTC()
		if sum, err = e.Run.WriteReceipt(receipt); err != nil {
			return outcome{key: job.Key, result: event.Result{Usage: receipt.Result.Usage, Fault: step.Classify(err)}}
		}
	}
	result := receipt.Result
	result.MessageIDs, result.Artifacts = nil, nil
	return outcome{key: job.Key, result: result, receipt: sum}
}

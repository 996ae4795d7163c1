package engine

import (
	"context"
	"time"

	"pawl/internal/core"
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

func (e *Engine) perform(ctx context.Context, job step.Job) outcome {
	result, receipt := Perform(ctx, e.Run, e.executor, job)
	return outcome{key: job.Key, result: result, receipt: receipt}
}

// Perform runs a step, unless a receipt shows that it ran just before pawl died.
// It gives the result for the ledger, and the SHA-256 of the receipt.
func Perform(ctx context.Context, run ledger.Run, executor Executor, job step.Job) (event.Result, string) {
	if job.Call == nil && core.TypeOf(job.Kind).Takes == core.TakesNothing {
		return executor.Perform(ctx, job), ""
	}
	receipt, sum, err := run.ReadReceipt(&job.Step)
	if receipt != nil && receipt.Result.Fault.NeedsPerson() {
		// That was before this process, and the person may have mended it since.
		receipt.Result.Fault, receipt.Result.Interrupted = nil, true
	}
	if err != nil || receipt == nil {
		receipt = &ledger.Receipt{
			Format: event.FormatVersion, Run: job.Run.Run, Snapshot: job.At.Tree.Snapshot(), Step: job.Step,
			Started: time.Now().UTC(), Intake: job.Trails,
		}
		receipt.Result = executor.Perform(ctx, job)
		receipt.Finished = time.Now().UTC()
		if sum, err = run.WriteReceipt(receipt); err != nil {
			return event.Result{Usage: receipt.Result.Usage, Fault: step.Classify(err)}, ""
		}
	}
	result := receipt.Result
	result.MessageIDs, result.Artifacts = nil, nil
	return result, sum
}

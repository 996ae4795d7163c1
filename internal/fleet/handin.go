package fleet

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/ledger"
)

// beat sends heartbeats, with the end of the transcript, and acts on their
// answers. While the server cannot be reached, the step goes on.
func (a *attempt) beat(stopping <-chan struct{}) {
	ticker := time.NewTicker(a.pace.beat())
	defer ticker.Stop()
	for {
		select {
		case <-a.wanted.Done():
			return
		case <-stopping:
			stopping = nil
			a.stopWork()
			continue
		case <-ticker.C:
		}
		piece := linesAt(a.site.records.TracePath(a.key, ledger.Transcript), -maxLiveBytes, maxLiveBytes)
		// A short bound keeps the SDK's own back-off from outlasting an outage.
		bounded, cancel := context.WithTimeout(a.wanted, min(time.Duration(a.pace), callTimeout))
		err := a.worker.client.RecordActivityHeartbeat(bounded, a.info.TaskToken, piece)
		cancel()
		if is[*temporal.CanceledError](err) {
			a.stopWork()
		} else if is[*serviceerror.NotFound](err) {
			a.giveUp()
		}
	}
}

// handIn pushes a delivery's commits, and completes the activity with its report.
func (a *attempt) handIn(got *delivery) {
	life, records := a.worker.life, a.site.records
	p, err := a.ship(got)
	shipped := err == nil
	if !shipped {
		got = &delivery{Result: a.failure(got.Result, err)}
		if p, err = a.strand(got); err != nil {
			a.log.Error("no result can be sent", "error", err)
			return
		}
	}
	done := report{
		Worker: a.worker.Name, Payload: p,
		Transcript: excerpt(records.TracePath(a.key, ledger.Transcript), maxTranscriptBytes),
		Stream:     excerpt(records.TracePath(a.key, ledger.Stream), maxStreamBytes),
	}
	taken, err := a.complete(life, &done)
	switch {
	case err != nil:
	case taken:
		a.log.Info("finished", "outcome", outcomeOf(&got.Result))
		if shipped {
			err = a.tidy(life, got)
		}
	default:
		a.log.Warn("given up on; its work stays here")
		if p.Ref != "" {
			err = a.site.delete(life, p.Ref)
		}
	}
	if err != nil {
		a.log.Error("not handed in cleanly", "error", err)
	}
}

func outcomeOf(result *event.Result) string {
	switch {
	case result.Interrupted:
		return "interrupted"
	case result.Fault != nil:
		return string(result.Fault.Code)
	}
	return "done"
}

// ship packs a delivery, and pushes what Temporal does not carry.
func (a *attempt) ship(got *delivery) (payload, error) {
	ctx, repo := a.wanted, a.site.repo
	p, err := pack(ctx, repo, got, got.Edits, got.Proposal)
	if err != nil || p.within(func(gitid.Commit) bool { return false }) {
		return p, err
	}
	carrier, err := p.carrier(ctx, repo)
	if err != nil {
		return p, err
	}
	a.site.learn(append(p.Commits, got.Work.Head.Commit)...)
	p.Ref = a.resultRef()
	return p, a.pace.persist(ctx, func() error { return a.site.push(ctx, p.Ref, carrier) }, a.warn)
}

// strand notes that the step's work stays here, and packs the failure that is told instead.
func (a *attempt) strand(failed *delivery) (payload, error) {
	if a.refs != "" {
		left := &stranded{Refs: a.refs, NextSend: a.order.Job.Send + 1}
		if err := ledger.SaveTrace(a.site.records, a.key, strandedTrace, left); err != nil {
			return payload{}, err
		}
	}
	return pack(a.worker.life, a.site.repo, failed)
}

// complete reports whether Temporal took this attempt's report as the activity's result.
func (a *attempt) complete(ctx context.Context, done *report) (taken bool, err error) {
	server := a.worker.client
	err = a.pace.persist(ctx, func() error {
		err := server.CompleteActivity(ctx, a.info.TaskToken, done, nil)
		taken = err == nil
		if is[*serviceerror.InvalidArgument](err) {
			return backoff.Permanent(err)
		} else if !is[*serviceerror.NotFound](err) {
			return err
		}
		// An earlier call may have been taken, with only its answer lost.
		which := client.GetActivityHandleOptions{ActivityID: a.info.ActivityID, RunID: a.info.ActivityRunID}
		found, err := server.GetActivityHandle(which).Describe(ctx, client.DescribeActivityOptions{})
		if is[*serviceerror.NotFound](err) {
			return nil
		}
		taken = err == nil && found.Status == enums.ACTIVITY_EXECUTION_STATUS_COMPLETED &&
			found.Attempt == a.info.Attempt
		return err
	}, a.warn)
	return taken, err
}

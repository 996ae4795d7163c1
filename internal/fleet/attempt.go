package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/ledger"
	"pawl/internal/step"
	"pawl/internal/workspace"
)

// attempt is one try of an activity on this worker.
type attempt struct {
	worker *worker
	site   *site
	info   activity.Info
	pace   pace
	key    event.Key
	log    *slog.Logger

	// wanted ends when Temporal has given up on the attempt. working ends then
	// too, and when the step is to stop and hand in what it has.
	wanted, working  context.Context
	giveUp, stopWork context.CancelFunc

	// order is nil until it has been read.
	order *order
	// refs keep the step's commits in the worker's clone.
	refs step.Refs
}

// strandedTrace is kept when a step's work could not be pushed.
const strandedTrace ledger.Trace = ".stranded"

// stranded lets the next send of a key take up that work, if it comes to this worker.
type stranded struct {
	Refs     step.Refs `json:"refs"`
	NextSend int       `json:"next_send"`
}

// perform is the step's activity. It does not run under the SDK's context,
// which any blip of the network would end, and it completes the activity
// itself, to learn whether the result was taken.
func (w *worker) perform(ctx context.Context, h header, p payload) error {
	s, err := w.admit(h)
	if err != nil {
		return err
	}
	w.attempts.Add(1)
	defer w.attempts.Done()
	a := &attempt{worker: w, site: s, info: activity.GetInfo(ctx), pace: h.Pace, log: w.log}
	a.key = keyOf(a.info.ActivityID)
	a.wanted, a.giveUp = context.WithCancel(w.life)
	defer a.giveUp()
	a.working, a.stopWork = context.WithCancel(a.wanted)
	go a.beat(activity.GetWorkerStopChannel(ctx))

	defer w.awaitTurn(a.key)()
	got := a.work(&p)
	if a.wanted.Err() != nil {
		a.log.Warn("given up on; its work stays here")
	} else {
		a.handIn(got)
	}
	return activity.ErrResultPending
}

// awaitTurn waits for any earlier attempt of the key to end, since they share its records.
func (w *worker) awaitTurn(key event.Key) (end func()) {
	mine := make(chan struct{})
	if earlier, busy := w.underway.Swap(key, mine); busy {
		<-earlier.(chan struct{})
	}
	return func() {
		w.underway.CompareAndDelete(key, mine)
		close(mine)
	}
}

// work performs the step, and tells of any failure in the result.
func (a *attempt) work(p *payload) *delivery {
	var got delivery
	if err := a.try(p, &got); err != nil {
		got = delivery{Result: a.failure(got.Result, err)}
	}
	return &got
}

// failure gives the result of a step whose work does not go back. What was paid counts all the same.
func (a *attempt) failure(result event.Result, err error) event.Result {
	failed := event.Result{Usage: result.Usage, Model: result.Model, Interrupted: a.working.Err() != nil}
	if !failed.Interrupted {
		failed.Fault = resumable(err)
	}
	return failed
}

func (a *attempt) try(p *payload, got *delivery) error {
	if err := a.receive(p); err != nil {
		return err
	}
	job := &a.order.Job
	a.log = a.log.With("step", job.Kind, "task", job.Task)
	a.log.Info("started", "run", job.Run.Run, "attempt", a.info.Attempt)
	performer, release, err := a.site.lendPerformer(&a.order.Terms, job.Run)
	if err != nil {
		return err
	}
	defer release()
	detached := context.WithoutCancel(a.working)
	if err := a.restore(detached, performer); err != nil {
		return err
	}
	if job.Call != nil {
		transcript := a.site.records.Log(a.key, ledger.Transcript)
		_, _ = transcript.Write(noteLine(time.Now(), "on the worker "+a.worker.Name))
		transcript.Close()
	}
	got.Result = performer.Perform(a.working, *job)
	return a.gather(detached, performer, got)
}

// receive fetches what the order needs, and reads it.
func (a *attempt) receive(p *payload) (err error) {
	if !p.within(a.site.has) {
		fetch := func() error { return a.site.fetch(a.working, p.Ref) }
		if err := a.pace.persist(a.working, fetch, a.warn); err != nil {
			return err
		}
		a.site.learn(p.Commits...)
	}
	received, err := unpack[order](a.working, a.site.repo, p)
	if err == nil {
		a.order = received
	}
	return err
}

// restore sets the step up to go on from an earlier attempt of this send here, or else from the order's progress.
func (a *attempt) restore(ctx context.Context, performer *step.Performer) error {
	job, repo := &a.order.Job, a.site.repo
	if err := a.restoreAnswer(); err != nil {
		return err
	}
	// A step takes nothing from its run's id but the names of its refs.
	job.Run.Run = event.RunID(a.refs)
	ref := editsRef(job)
	if ref == "" {
		return nil
	}
	if a.info.Attempt > 1 {
		found, err := performer.Pool.Salvage(ctx)
		isLost := func(saved workspace.Salvaged) bool { return saved.Lost && saved.Ref == ref }
		if err == nil && slices.ContainsFunc(found, isLost) {
			err = performer.Forget(a.key)
		}
		if err != nil {
			return err
		}
	}
	_, begun, err := repo.Resolve(ctx, string(ref))
	switch {
	case err != nil:
	case !begun && a.order.Edits != "":
		err = repo.SetRef(ctx, ref, a.order.Edits)
	case begun && job.Kind == event.StepBuild:
		job.Brief.Work.Head, err = step.SavedWork(ctx, repo, ref, job.Brief.Work)
	}
	return err
}

// restoreAnswer settles which answer stands, if any, and the refs whose edits go with it.
func (a *attempt) restoreAnswer() error {
	records, send := a.site.records, a.order.Job.Send
	left, err := ledger.LoadTrace[stranded](records, a.key, strandedTrace)
	if err != nil {
		return err
	} else if left != nil && left.NextSend == send {
		a.refs = left.Refs
		return nil
	}
	a.refs = a.worker.refs(a.info.ActivityID)
	here, err := ledger.LoadTrace[struct{ Send int }](records, a.key, ledger.Answer)
	if err != nil || here != nil && here.Send == send {
		return err
	}
	return a.order.storeAnswer(records, a.key)
}

// gather adds the edits to a delivery and, if the step may be sent again, the answer.
func (a *attempt) gather(ctx context.Context, performer *step.Performer, got *delivery) (err error) {
	if unfinished(&got.Result) {
		// A `git gc` may have pruned what the step needed.
		a.site.complete.Clear()
		// The step may have failed before it could save its edits.
		if _, err := performer.Pool.Salvage(ctx); err != nil {
			return err
		}
		if got.Answer, err = ledger.LoadTrace[json.RawMessage](a.site.records, a.key, ledger.Answer); err != nil {
			return err
		}
	}
	ref := editsRef(&a.order.Job)
	if ref == "" {
		return nil
	}
	edits, _, err := a.site.repo.Resolve(ctx, string(ref))
	if err != nil {
		return err
	}
	output, err := core.OutputOf(a.order.Job.Kind, &got.Result)
	if err != nil {
		return err
	}
	work := new(event.Change)
	switch out := output.(type) {
	case *core.BuildOutput:
		work, got.Proposal = &out.Work, out.SpecProposal.Head.Commit
	case *core.UpkeepOutput:
		got.Proposal = out.SpecProposal.Head.Commit
	}
	err = scrub(ctx, performer.Secrets, &a.order.Job, work, &edits)
	got.Work, got.Edits = *work, edits.Commit
	return err
}

func unfinished(result *event.Result) bool { return result.Fault != nil || result.Interrupted }

// tidy drops what the worker kept of a step whose delivery has been taken.
func (a *attempt) tidy(ctx context.Context, got *delivery) error {
	traces := []ledger.Trace{ledger.Answer, ledger.Transcript, ledger.Stream, strandedTrace}
	if !unfinished(&got.Result) {
		traces = append(traces, ledger.Conversation)
	}
	var errs []error
	for _, trace := range traces {
		errs = append(errs, a.site.records.DropTrace(a.key, trace))
	}
	var refs []gitid.Ref
	if got.Edits != "" {
		refs = append(refs, editsRef(&a.order.Job))
	}
	if proposal := got.Proposal; proposal != "" {
		refs = append(refs, a.refs.Kept(proposal))
	}
	return errors.Join(append(errs, a.site.repo.DeleteRefs(ctx, refs...))...)
}

// resultRef is this attempt's alone, so the work of one that was given up on is never looked at.
func (a *attempt) resultRef() gitid.Ref {
	name := fmt.Sprintf("%s/result-%s-%d", a.info.ActivityID, a.info.ActivityRunID, a.info.Attempt)
	return remotePrefix(a.order.Terms.Run) + gitid.Ref(name)
}

func (a *attempt) warn(err error) { a.log.Warn("trying again", "error", err) }

package event

import (
	"errors"
	"fmt"
)

// maxAttempt is far more attempts than any ladder and any patience allow.
const maxAttempt = 100_000

// Check reports what makes a fact senseless on its own, whatever came before it.
func Check(fact Fact) error {
	switch f := fact.(type) {
	case *StepStarted:
		return f.check()
	case *StepFinished:
		var errs []error
		for _, move := range f.Moves {
			errs = append(errs, move.check())
		}
		for i := range f.Added {
			errs = append(errs, f.Added[i].check())
		}
		return errors.Join(errs...)
	case *TaskAdded:
		return f.check()
	case *Decision:
		if f.To != nil {
			return f.To.check()
		}
	}
	return nil
}

func (s *Step) check() error {
	asksAgent := s.Kind == StepBuild || s.Kind == StepReview || s.Kind == StepUpkeep
	switch ofTask := asksAgent || s.Kind == StepMove || s.Kind == StepCheck; {
	case s.Key == "" || s.Kind == "":
		return errors.New("a step has no key or no kind")
	case ofTask && s.Task == "", asksAgent && s.Call == nil:
		return fmt.Errorf("a %s step has no task or no agent", s.Kind)
	case s.Kind == StepGate && len(s.Batch) == 0, s.Kind == StepLand && len(s.Landings) == 0:
		return fmt.Errorf("a %s step is about no task", s.Kind)
	case s.Call != nil && s.Call.Begins != nil:
		return s.Call.Begins.check()
	}
	return nil
}

func (m Move) check() error {
	if m.Why == nil && (m.To.Stage == StageWaiting || m.To.Stage == StageFailed) {
		return fmt.Errorf("%s is %s for no reason", m.Task, m.To.Stage)
	}
	return m.To.check()
}

func (p *Position) check() error {
	if p.Attempt < 0 || p.Attempt > maxAttempt || p.Level < 0 {
		return fmt.Errorf("there is no attempt %d at level %d", p.Attempt, p.Level)
	}
	return nil
}

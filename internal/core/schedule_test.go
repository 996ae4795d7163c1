package core

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"
	"time"

	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/plan"
	"pawl/internal/testkit/workload"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func rev(name string) gitid.Rev { return gitid.Rev{Commit: gitid.Commit(name), Tree: gitid.Tree(name)} }

func defaults(jobs int, review bool) event.Policy {
	policy := event.Policy{Jobs: jobs, CheckJobs: 2, Pipeline: true, Rounds: 3, Builder: "claude"}
	policy.Agents = map[plan.AgentName]event.AgentPolicy{
		"claude": {Ladder: []plan.Rung{
			{Agent: "claude", Model: "sonnet", Thinking: plan.ThinkNormal}, {Agent: "claude", Model: "sonnet", Thinking: plan.ThinkExtended},
			{Agent: "claude", Model: "opus", Thinking: plan.ThinkExtended}, {Agent: "claude", Model: "opus", Thinking: plan.ThinkUltra},
		}},
		"codex": {Ladder: []plan.Rung{{Agent: "codex", Model: "gpt"}}},
	}
	if review {
		policy.Reviewer = "claude"
	}
	return policy
}

func planOf(tasks []plan.Task, sets []plan.Set) *event.PlanLoaded {
	loaded := &event.PlanLoaded{Sets: sets}
	for _, task := range tasks {
		loaded.Tasks = append(loaded.Tasks, event.PlannedTask{Task: task, Digest: task.Body})
	}
	return loaded
}

func opening(policy event.Policy, loaded *event.PlanLoaded) []event.Event {
	return []event.Event{
		{Time: epoch, Fact: &event.RunStarted{Run: "run", Branch: "pawl/plan", From: "main", Base: rev("start")}},
		{Time: epoch, Fact: &event.RunOpened{Policy: policy}},
		{Time: epoch, Fact: loaded},
	}
}

func replay(events []event.Event) *State {
	s := New()
	for _, e := range events {
		s.Apply(e)
	}
	return s
}

// timed is a world in which nothing goes wrong and only agents take time.
func timed(w workload.Workload) World {
	durations := w.Durations()
	return func(s *State, step event.Step) (event.Result, time.Duration) {
		switch step.Kind {
		case event.StepBuild:
			return s.Success(step), durations[step.Task]
		case event.StepReview:
			return s.Success(step), workload.ReviewTime(durations[step.Task])
		}
		return s.Success(step), 0
	}
}

func overBound(t *testing.T, w workload.Workload, jobs int, review bool) float64 {
	s := replay(opening(defaults(jobs, review), planOf(w.Plan())))
	took := s.Simulate(epoch, timed(w)).Sub(epoch)
	if !s.Finished() {
		t.Fatal("the run did not finish")
	}
	return took.Seconds() / w.Bound(jobs, review).Seconds()
}

func TestSharedWorkloadsFinishNearTheirBound(t *testing.T) {
	for _, c := range []struct {
		name   string
		jobs   int
		review bool
		want   float64
	}{{"chain", 4, true, 1}, {"feature", 4, false, 1}, {"feature", 4, true, 1}, {"project", 16, false, 1}, {"project", 16, true, 1.03}} {
		w, err := workload.Load(c.name)
		if errors.Is(err, fs.ErrNotExist) {
			t.Skip("../shared/workloads is absent")
		} else if err != nil {
			t.Fatal(err)
		}
		ratio := overBound(t, w, c.jobs, c.review)
		if t.Logf("%s, review %v: %.3f", c.name, c.review, ratio); ratio < 1 || ratio > c.want+0.04 {
			t.Errorf("want at most %.2f", c.want+0.04)
		}
	}
}

func TestRandomGraphsFinishNearTheirBound(t *testing.T) {
	for _, size := range []struct{ units, jobs int }{{7, 4}, {45, 16}} {
		for _, review := range []bool{false, true} {
			ratios := make([]float64, 20)
			for seed := range ratios {
				ratios[seed] = overBound(t, workload.Random(uint64(seed), size.units), size.jobs, review)
			}
			slices.Sort(ratios)
			median := (ratios[9] + ratios[10]) / 2
			if t.Logf("%+v, review %v: median %.3f, worst %.3f", size, review, median, ratios[19]); median > 1.10 {
				t.Error("want a median of at most 1.10")
			}
		}
	}
}

// eachShape benchmarks a plan of each shape and size.
func eachShape(b *testing.B, run func(*testing.B, []event.Event, World)) {
	for _, n := range []int{1000, 10000} {
		for _, shape := range []struct {
			name  string
			units int
		}{{"wide", 1}, {"chained", n}, {"two-units", 2}} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				w := workload.Layers(shape.units, n/shape.units)
				b.ReportAllocs()
				run(b, opening(defaults(4, true), planOf(w.Plan())), timed(w))
			})
		}
	}
}

func BenchmarkSimulate(b *testing.B) {
	eachShape(b, func(b *testing.B, events []event.Event, world World) {
		for b.Loop() {
			replay(events).Simulate(epoch, world)
		}
	})
}

func BenchmarkReplay(b *testing.B) {
	eachShape(b, func(b *testing.B, events []event.Event, world World) {
		s := replay(events)
		record := func(fact event.Fact) {
			events = append(events, event.Event{Time: epoch, Fact: fact})
			s.Apply(events[len(events)-1])
		}
		for !s.Finished() {
			for step, ok := s.Next(epoch); ok; step, ok = s.Next(epoch) {
				record(&event.StepStarted{Step: step})
			}
			for _, flight := range s.Flights() {
				result, _ := world(s, flight.Step)
				record(s.Judge(flight.Step.Key, result, epoch))
			}
		}
		for b.Loop() {
			replay(events).Outcome()
		}
	})
}

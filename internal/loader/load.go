// Package loader chooses the plan that a command means (choose.go), reads it and checks it against the settings
// (load.go, validate.go), and gives the core its policy (policy.go). A plan is read from a commit (committed.go),
// unless no commit can hold it (copy.go, oneoff.go). Where its files keep no progress, earlier runs do (recall.go).
// A document may go to the planner instead (handover.go).
package loader

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"pawl/internal/agent"
	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/source"
	"pawl/internal/suggest"
)

// Loaded is a plan that is fit to run.
type Loaded struct {
	*plan.Plan
	Warnings plan.Problems
	// Detected are the project's own test commands, if tasks without a check got them.
	Detected []string
}

// Load reads a plan and checks it against the settings. The error is a plan.Problems.
func Load(fsys fs.FS, path, tag string, cfg *config.Config) (*Loaded, error) {
	return LoadWith(fsys, path, source.Options{Tag: tag, Inline: cfg.Tasks}, cfg)
}

// LoadWith is Load for a plan that may be a copy.
func LoadWith(fsys fs.FS, path string, opts source.Options, cfg *config.Config) (*Loaded, error) {
	p, problems := source.Load(fsys, path, opts)
	if p == nil {
		return nil, problems
	}
	loaded := &Loaded{Plan: p}
	problems = slices.Concat(problems, loaded.supplyChecks(fsys, cfg), checkAgents(p, cfg))
	if problems.HasErrors() {
		return loaded, problems
	}
	loaded.Warnings = problems
	return loaded, nil
}

// supplyChecks gives the project's test commands to each open task that has no check, so that none lands unproven.
func (l *Loaded) supplyChecks(fsys fs.FS, cfg *config.Config) plan.Problems {
	for i := range l.Tasks {
		t := &l.Tasks[i]
		if len(t.Checks) > 0 || t.Done || t.Stop || len(cfg.Checks.Task) > 0 {
			continue
		}
		if l.Detected == nil {
			l.Detected = cfg.Suite(fsys)
		}
		t.Checks = l.Detected
		if len(t.Checks) == 0 {
			return plan.Problems{plan.Errorf(t.File, t.Line, "check",
				"task %s has no check, and pawl found no test command here; "+
					`add this line to %s: checks: {task: ["YOUR TEST COMMAND"]}`, t.ID, config.FileName)}
		}
	}
	return nil
}

func checkAgents(p *plan.Plan, cfg *config.Config) (problems plan.Problems) {
	reported := map[plan.AgentName]bool{}
	for i := range p.Tasks {
		t := &p.Tasks[i]
		name := t.Start.Agent
		if _, known := cfg.Agents[name]; known || name == "" || t.Done || reported[name] {
			continue
		}
		reported[name] = true
		fix := "define it under `agents` in " + config.FileName
		if near, ok := suggest.Closest(name, cfg.AgentNames()); ok {
			fix = fmt.Sprintf("did you mean %q?", near)
		}
		problems = append(problems, plan.Errorf(t.File, t.Line, "provider",
			"the unit of task %s names the agent %q, which does not exist; %s", t.ID, name, fix))
	}
	return problems
}

// Fact gives the plan as the ledger keeps it.
func (l *Loaded) Fact(cfg *config.Config) *event.PlanLoaded {
	fact := &event.PlanLoaded{Format: l.Format, Sets: l.Sets, Tasks: make([]event.PlannedTask, len(l.Tasks))}
	builder := cfg.Agents[cfg.Roles.Builder].Kind
	// Claude's models mean nothing to another maker's CLI.
	dropModels := l.Traits.NamesClaudeModels && (builder == agent.Codex || builder == agent.ACP)
	for i := range l.Tasks {
		t := l.Tasks[i]
		digest, wording := digestOf(&t), source.Wording(l.Plan, &t)
		t.Body, t.Acceptance, t.Docs = "", "", nil
		if dropModels {
			t.Start.Model = ""
		}
		fact.Tasks[i] = event.PlannedTask{Task: t, Digest: digest, Wording: wording}
	}
	return fact
}

// digestOf changes with any byte of a task's title, body or checks.
func digestOf(t *plan.Task) string {
	text := strings.Join(slices.Concat([]string{t.Title, t.Body}, t.Checks), "\x00")
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text)))
}

// Narrowed cuts a plan down to the unit of the run, if it has one.
func (l *Loaded) Narrowed(unit string) *Loaded {
	if l != nil && unit != "" {
		l.Narrow(unit)
	}
	return l
}

// HasWork reports whether any task is still to do.
func (l *Loaded) HasWork() bool {
	return slices.ContainsFunc(l.Tasks, func(t plan.Task) bool { return !t.Done })
}

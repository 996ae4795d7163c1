// Package sample makes a small project with a scripted agent, for tests that call pawl's packages in their own process.
package sample

import (
	"errors"
	"fmt"
	"maps"
	"testing"

	"pawl/internal/core"
	"pawl/internal/proc"
	"pawl/internal/project"
	"pawl/internal/runner"
	"pawl/internal/testkit/gitrepo"
	"pawl/internal/testkit/must"
	"pawl/internal/workspace"
)

// Branch is where the runs of Plan land.
const Branch = "pawl/plan"

// Plan has two tasks, one after the other.
const Plan = "- [ ] T001 Write one\n- [ ] T002 Write two\n"

// Agent builds Plan, approves everything, and plans one more task when it is asked to.
const Agent = `- {role: builder, task: "*1", write: {one.txt: "1\n"}}
- {role: builder, write: {more.txt: "more\n"}}
- {role: reviewer, reply: {status: approved}}
- role: planner
  reply:
    status: proposed_tasks
    derived_tasks: [{id: greet, title: Say hello, check: test -f one.txt}]
`

// Main is the TestMain of a package that uses a sample, since pawl starts its own binary as a helper.
func Main(m *testing.M) {
	proc.Init()
	workspace.Init()
	m.Run()
}

// Sample is a checkout that lasts as long as its test.
type Sample struct {
	*gitrepo.Repo
	t *testing.T
}

// New commits a project. The files are added to, or replace, PLAN.md and agent.yaml. One that is empty is left out.
func New(t *testing.T, files map[string]string) *Sample {
	t.Helper()
	all := map[string]string{
		"PLAN.md":    Plan,
		"agent.yaml": Agent,
		"pawl.yaml": fmt.Sprintf("agents: {fake: {kind: scripted, command: [agent.yaml]}}\nroles: {builder: fake}\n"+
			"checks: {task: [test -f pawl.yaml]}\nsandbox: {enabled: false}\nworkspaces: %q\n", t.TempDir()),
	}
	maps.Copy(all, files)
	maps.DeleteFunc(all, func(_, text string) bool { return text == "" })
	s := &Sample{Repo: gitrepo.New(t), t: t}
	s.Commit(all)
	return s
}

// Project opens the checkout as a new pawl command would.
func (s *Sample) Project() *project.Project {
	s.t.Helper()
	p, err := project.Open(s.t.Context(), s.Dir)
	must.Succeed(s.t, err)
	s.t.Cleanup(p.Close)
	return p
}

// Run drives a run until nothing more can happen, and gives its state.
func (s *Sample) Run(request runner.Request) *core.State {
	s.t.Helper()
	session, obstacle, err := runner.Open(s.t.Context(), s.Project(), request, runner.Listeners{})
	if obstacle != nil {
		err = obstacle.Refusal()
	}
	must.Succeed(s.t, err)
	_, err = session.Drive(s.t.Context())
	must.Succeed(s.t, errors.Join(err, session.Close()))
	return session.State
}

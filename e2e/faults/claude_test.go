package faults_test

import (
	"math"
	"os"
	"sync/atomic"
	"testing"
	"time"

	model "pawl/internal/testkit/modelserver"
	"pawl/internal/testkit/scene"
)

const realClaude = "roles: {builder: claude, reviewer: none}\n"

func TestClaudeRefusedByItsProvider(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: realClaude})
	var calls atomic.Int32
	refusals := []int{401, 429, 529}
	p.UseClaude(model.Claude, func(r model.Request) model.Turn {
		if call := int(calls.Add(1)) - 1; call < len(refusals) {
			return model.Fail(refusals[call])
		}
		return model.Steps(model.WriteFile("a", "made"), model.Say("Done."))(r)
	})
	p.Says(p.Pawl(3, "run"), `\[not_logged_in\]`, "ANTHROPIC_API_KEY")
	p.Says(p.Pawl(0, "resume", "--json"), `"code":"rate_limit"`, `"code":"overloaded"`)
	p.Equal("the attempts", p.Status().Tasks[0].Attempts, 1)
}

func TestClaudesUsageLimitPausesEveryTaskAcrossARestart(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: realClaude + "jobs: 1", Checks: []string{"", ""}})
	reset := time.Now().Add(5 * time.Hour).UTC()
	server := p.UseClaude(model.ClaudeSubscription, model.Steps(model.UsageLimit(reset)))
	rests := "claude rests until " + reset.Format(time.DateTime)
	run := p.Start("run")
	awaitStatus(t, p, rests)
	run.Kill()
	asked := len(server.Requests())

	run = p.Start("run", "--jobs", "2")
	awaitLedger(t, p, `"jobs":2`)
	p.Says(p.Pawl(0, "why", "b/1"), rests)
	p.Must(run.Process.Signal(os.Interrupt))
	progress := run.Expect(130)
	p.Says(progress, "(?s)"+rests+".*Stopped")
	p.Equal("the requests", len(server.Requests()), asked)
	p.Equal("the attempts", p.Status().Tasks[0].Attempts, 1)
}

func TestClaudeGoesOnInItsOwnConversation(t *testing.T) {
	t.Parallel()
	for signal, code := range map[os.Signal]int{os.Interrupt: 130, os.Kill: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			p := scene.New(t, scene.Scene{Config: realClaude})
			var answered atomic.Int64
			server := p.UseClaude(model.Claude, func(r model.Request) model.Turn {
				if len(r.ToolResults) > 0 && !r.Has("You were interrupted") {
					p.Tell("halfway")
					return model.Hang()
				}
				answered.Add(1)
				return model.Steps(model.Shell(`echo first-half > half; echo $PPID > "$OUT/pid"`), model.Shell("cp half a"), model.Say("Done."))(r)
			})
			run := p.Start("run")
			p.Await("halfway")
			p.Must(run.Process.Signal(signal))
			run.Expect(code)
			awaitDeath(t, p.Told("pid"))

			p.Pawl(0, "resume")
			requests, status := server.Requests(), p.Status()
			p.Equal("the conversation", requests[len(requests)-1].Session, requests[0].Session)
			p.Equal("the work", p.Landed("a"), "first-half")
			p.Equal("the answers", answered.Load(), 3)
			p.Equal("the tokens", status.Tokens, 3*(model.InputTokens+model.OutputTokens))
			p.Equal("the run's cost is its task's", status.CostUSD > 0 && math.Abs(status.CostUSD-status.Tasks[0].CostUSD) < 1e-9, true)
			p.Equal("the attempts", status.Tasks[0].Attempts, 1)
		})
	}
}

func TestClaudeCutShortByABudgetGoesOnAtTheSameRung(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: realClaude})
	step := model.Shell("echo step >> steps")
	server := p.UseClaude(model.Claude, model.Steps(step, step, step, step, step, step, model.Shell("touch a"), model.Say("Done.")))
	// A turn costs between a fifth and a half of a cent.
	for _, budget := range []string{"0.01", "0.015"} {
		p.Says(p.Pawl(3, "run", "--budget", budget), `\[run_budget\]`)
		p.Equal("the attempts", p.Status().Tasks[0].Attempts, 1)
	}
	p.Pawl(0, "resume", "--budget", "1")
	status := p.Status()
	p.Equal("the attempts", status.Tasks[0].Attempts, 1)
	p.Equal("the tokens", status.Tokens, len(server.Requests())*(model.InputTokens+model.OutputTokens))
}

func TestClaudeThatTimesOutIsCheckedAndPaidFor(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: realClaude + "timeouts: {implement: 10s}"})
	p.UseClaude(model.Claude, model.Steps(model.WriteFile("a", "made"), model.Hang()))
	p.Pawl(0, "run")
	p.Equal("its cost was counted", p.Status().CostUSD > 0, true)
}

package faults_test

import (
	"strings"
	"testing"

	"pawl/internal/testkit/scene"
)

func TestWordsOfALimitInOrdinaryOutputMeanNothing(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: asClaude, Checks: []string{"echo 429 rate limit exceeded; test -f a"}, Agent: `
		touch a; echo 'API Error: 429 rate limit exceeded' >&2
		echo '{"type": "result", "subtype": "success", "result": "I handle 429 rate limit exceeded. Not logged in."}'`})
	p.Omits(p.Pawl(0, "run"), "rests")
}

func TestALimitIsWaitedOutAcrossARestart(t *testing.T) {
	p := scene.New(t, scene.Scene{Checks: []string{"", ""}, Config: "jobs: 1", Agent: `
		if first build; then tell limited $(date +%s); echo '{"retry_after_s": 5}'; exit; fi
		[ $(date +%s) -ge $(($(cat "$OUT/limited") + 5)) ] && touch $unit`})
	run := p.Start("run")
	p.Await("limited")
	awaitLedger(t, p, "rate_limit")
	run.Kill()
	p.Pawl(0, "run")
	p.Calls(firstBuild, firstBuild, "builder b/1 1")
}

func TestALimitWithoutAResetTimeIsBackedOff(t *testing.T) {
	p := scene.New(t, scene.Scene{Agent: `if first one || first two; then echo '{"retry_after_s": 0}'; else touch a; fi`})
	p.Equal("the pauses", strings.Count(p.Pawl(0, "run"), "mine rests until"), 2)
	p.Calls(firstBuild, firstBuild, firstBuild)
}

func TestAFallbackTakesOverWithTheEdits(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: "agents: {mine: {kind: command, command: [./agent.sh], fallback: spare}, spare: {kind: command, command: [./agent.sh, spare]}}",
		Agent:  `if [ "$1" = spare ]; then cp half a; else echo half > half; echo '{"retry_after_s": 3600}'; fi`,
	})
	p.Pawl(0, "run")
	p.Equal("the work", p.Landed("a"), "half")
	p.Calls(firstBuild, firstBuild)
}

func TestAnAccountProblemIsToldOnceAndUsesNoRung(t *testing.T) {
	t.Parallel()
	for class, want := range map[string]string{
		"authentication_failed": `\[not_logged_in\](.|\n)*claude auth login`,
		"billing_error":         `\[no_credit\](.|\n)*add credit`,
	} {
		t.Run(class, func(t *testing.T) {
			p := scene.New(t, scene.Scene{Config: asClaude, Checks: []string{"", "", "", ""}, Agent: `
				if [ -e "$OUT/mended" ]; then touch a b c d; ` + success + ` exit; fi
				until [ $(wc -l < "$OUT/calls") -ge 4 ]; do sleep 0.05; done
				echo '{"type": "assistant", "error": "` + class + `"}'
				echo '{"type": "result", "subtype": "success", "is_error": true, "result": "The account says no"}'`})
			progress, summary, _ := strings.Cut(p.Pawl(3, "run"), "Waiting for you")
			p.Equal("the messages in "+progress, strings.Count(progress, "The account says no"), 1)
			p.Says(summary, want)
			p.Says(p.Pawl(0, "why", "c/1"), "the run waits.*The account says no")
			p.Tell("mended")
			p.Pawl(0, "resume")
			for _, task := range p.Status().Tasks {
				p.Equal("the attempts", task.Attempts, 1)
			}
		})
	}
}

const costly = `touch $unit; echo '{"ok": true, "cost_usd": 1}'`

func TestTheRunsBudgetStopsFurtherCalls(t *testing.T) {
	p := scene.New(t, scene.Scene{Checks: []string{"", "", ""}, Config: "jobs: 1\nbudget: {run_usd: 1}", Agent: costly})
	p.Says(p.Pawl(3, "run"), `\[run_budget\]: the run has cost \$1.00 of its \$1.00 budget`, "pawl resume --budget")
	p.Equal("what was paid for", p.Status().Tasks[0].State, "complete")
	p.Says(p.Pawl(0, "why", "b/1"), "run_budget")
	p.Pawl(3, "resume", "--budget", "2")
	p.Pawl(3, "resume")
	p.Calls(firstBuild, "builder b/1 1")
	p.Pawl(0, "resume", "--budget", "3")
	p.Equal("the cost", p.Status().CostUSD, 3)
}

func TestATasksBudgetHoldsOnlyThatTask(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Checks: []string{"test -f late", ""}, Config: "budget: {task_usd: 2}",
		Agent: "[ $PAWL_ATTEMPT = 3 ] && touch late; " + costly,
	})
	p.Pawl(3, "run")
	p.Calls(firstBuild, secondRung, "builder b/1 1")
	p.Says(p.Pawl(0, "why", "a/1"), `\[task_budget\]: it has cost \$2.00`, "raise budget.task_usd")
	p.Write("pawl.yaml", scene.Config("budget: {task_usd: 3}"))
	p.Pawl(0, "resume")
}

func TestAProjectCheckThatAlreadyFailsIsToldBeforeAnythingIsSpent(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: "checks: {task: [test -f a]}", Agent: costly})
	p.Says(p.Pawl(3, "run"), `\[baseline_failed\]`, "--yes")
	p.Says(p.Pawl(0, "why", "a/1"), "baseline_failed")
	p.Calls()
	p.Pawl(0, "run", "--yes")
}

func TestAdviceChangesAfterRepeatedFailure(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: "ladder: [{model: small}]", Checks: []string{"echo it is broken; false", "", ""},
		Agent: `[ $unit = c ] && echo '{"ok": false, "question": "Which colour?"}'; touch tried-$unit`,
		Files: map[string]string{"specs/tasks/b/IMPLEMENTATION_PLAN.md": "---\nunit: b\ndepends_on: [a]\n---\n"},
	})
	p.Pawl(1, "run")
	p.Says(p.Pawl(0, "why", "a/1"), `\[check_failed\]`, "it is broken", "pawl retry a/1 --note TEXT", "Its work is on refs/pawl/")
	p.Says(p.Pawl(0, "why", "b/1"), `\[blocked\]: blocked by a/1`, "pawl why a/1")
	p.Says(p.Pawl(0, "why", "c/1"), `\[question\]: Which colour\?`, "pawl answer c/1 TEXT")
	p.Says(p.Pawl(0, "why", "c/1", "--json"), `"code":"question"`)

	p.Pawl(0, "retry", "a/1")
	p.Pawl(1, "resume")
	p.Says(p.Pawl(0, "why", "a/1"), "it has failed 2 times, so another try is unlikely to help", "pawl done a/1 --from", "pawl skip a/1")
}

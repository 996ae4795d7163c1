package fleet_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/workload"
)

const withReview = "roles: {builder: mine, reviewer: mine}"

// runAll runs a long plan, with the harness's patience for each build and not for all of them.
func (p *project) runAll(tasks int, flags ...string) *harness.Started {
	p.t.Helper()
	run := p.Start(append([]string{"run"}, flags...)...)
	for built := range tasks {
		p.awaitNoted("built", built+1)
	}
	run.Expect(0)
	return run
}

// It runs alone, since its load would make the other tests miss heartbeats.
func TestThreeWorkersGiveTheTreeOfALocalRun(t *testing.T) {
	address, tasks := sharedServer(t).address(), workload.Random(32, 6)
	const settings = "jobs: 12\n" + withReview
	p := newProject(t, address, tasks.Files(fileCheck), "", settings)
	for _, name := range []string{"ant", "bee", "cat"} {
		p.newMachine(name).serve()
	}
	count := len(tasks.Durations())
	p.runAll(count)
	p.expectLanded(count)
	built := p.noted("built")
	if expectText(t, strings.Join(built, "\n"), " ant$", " bee$", " cat$"); len(built) != count || len(p.noted("reviewer")) != count+1 {
		t.Errorf("%d builds and %d reviews for %d tasks and their acceptance", len(built), len(p.noted("reviewer")), count)
	}

	local := newProject(t, address, tasks.Files(fileCheck), "", settings)
	local.runAll(count, "--local")
	p.Git("fetch", "--quiet", local.Dir, branch)
	// The plan's files say when each unit was built.
	if diff := p.Git("diff", "-I", "^orch_(started|completed)_at:", branch, "FETCH_HEAD"); diff != "" {
		t.Errorf("the trees differ:\n%.3000s", diff)
	}
}

func TestEveryKindOfStepRunsOnAWorker(t *testing.T) {
	t.Parallel()
	files := oneTask()
	files["SPEC.md"] = []byte("# Spec\n\nIt greets.\n\n## Changelog\n")
	files[".pawl/prompts/upkeep.md"] = []byte("A template of the project's own.\n")
	p := newProject(t, sharedServer(t).address(), files, `
cat > "$OUT/prompt.$PAWL_ACTION"
case $PAWL_ACTION in
implement) cp .env copied; echo "at work in $PWD"; echo spoiled >> specs/tasks/unit-1/01-task.md
  touch "$HOME/escaped" ;;
implement_changes) echo mended > mended ;;
review) [ -f mended ] || reply '{"status": "changes_requested", "findings": [{"comment": "Mend it."}]}' ;;
update_spec) printf '# Spec\n\nIt waves.\n\n## Changelog\n\n- Greeted.\n' > SPEC.md; reply '{"status": "updated"}' ;;
esac`, "copy: [.env]\nworkspaces: ../not-the-workers\nroles: {builder: mine, reviewer: mine, spec_maintainer: mine}")
	// The coordinator needs no agent.
	if err := os.Remove(filepath.Join(p.Dir, "agent.sh")); err != nil {
		t.Fatal(err)
	}
	m := p.newMachine("ant")
	m.Write(".env", "the worker's own\n")
	m.serve()

	expectText(t, p.Pawl(0, "run", "--verbose"), "build on ant$", "check on ant$", "proof on ant$", "review on ant$", "upkeep on ant$", "protected files were dropped")
	p.expectLanded(1)
	expectText(t, p.landedFile("copied"), "the worker's own")
	expectText(t, p.landedFile("SPEC.md"), `It greets\.`, `- Greeted\.`)
	expectText(t, strings.Join(p.noted("prompt.update_spec"), "\n"), "the project's own")
	expectText(t, p.Pawl(0, "log", "unit-1/1"), "builder note: on the worker ant", "at work in "+m.Home, "Mend it")
	expectText(t, p.Pawl(0, "status")+p.Pawl(0, "why", "unit-1/1"), `^complete .*\(proven, on ant,`, `^State: complete +\(proven, on ant,`)
	if _, err := os.Stat(filepath.Join(m.Home, "escaped")); err == nil {
		t.Error("the agent wrote outside the worker's sandbox")
	}
	expectText(t, p.Pawl(0, "diff", string(p.Status().Tasks[1].ID)), `^\+It waves\.`)
	harness.Eventually(t, "the worker has dropped its refs", func() bool { return m.Git("for-each-ref", "refs/pawl/workers/") == "" })
}

func TestAnAcceptanceRunsOnAWorkerAndSeesWorkThatHasYetToLand(t *testing.T) {
	t.Parallel()
	p := newProject(t, sharedServer(t).address(), workload.Layers(2, 1).Files(fileCheck), `
case $PAWL_ROLE:$PAWL_TASK in
reviewer:unit-2/1) await seen ;;
reviewer:acceptance:1) cat > "$OUT/prompt"; cat unit-2-1 > "$OUT/seen"
  reply '{"status": "changes_requested", "findings": [{"comment": "A gap.", "check": "test -f fix:1"}]}' ;;
esac`, withReview)
	p.newMachine("ant").serve()
	p.Pawl(0, "run")
	p.expectNoted("seen", "unit-2-1")
	expectText(t, strings.Join(p.noted("prompt"), "\n"), `^\+unit-1-1$`, `^\+unit-2-1$`)
	expectText(t, strings.Join(p.noted("reviewer"), "\n"), "^acceptance:1 ant$", "^acceptance:2 ant$")
	expectText(t, p.landedFile("fix:1"), "fix:1")
	p.expectCleanRemote()
}

func TestAConflictWithTheStartingBranchIsResolvedOnAWorker(t *testing.T) {
	t.Parallel()
	p := newProject(t, sharedServer(t).address(), workload.Layers(2, 1).Files(fileCheck),
		`grep -qs '^<<<<<<<' unit-1-1 && { echo both > unit-1-1; reply '{"ok": true}'; }`, withReview)
	p.newMachine("ant").serve()
	p.Pawl(0, "run", "--task", "unit-1/1")
	p.expectCleanRemote()
	p.Write("unit-1-1", "the user's\n")
	p.Commit("Write the same file")
	p.Pawl(0, "run")
	expectText(t, p.landedFile("unit-1-1"), "^both$")
	p.expectCleanRemote()
}

func TestTextBeyondTemporalsLimitsTravels(t *testing.T) {
	t.Parallel()
	files := oneTask()
	const name = "specs/tasks/unit-1/01-task.md"
	files[name] = fmt.Appendf(files[name], "%sThe last line.\n", strings.Repeat("A line of a very long task.\n", 200_000))
	p := newProject(t, sharedServer(t).address(), files, `
tail -c 100000 | grep -x 'The last line.' > end
seq -f 'line %g of a talkative agent, who has much to say about it' 50000`, "")
	p.newMachine("ant").serve()
	p.Pawl(0, "run")
	p.expectLanded(1)
	expectText(t, p.landedFile("end"), "The last line")
	log := p.Pawl(0, "log", "unit-1/1")
	if expectText(t, log, "line 1 of", "line 50000 of", "bytes of the worker's log are left out"); len(log) > 1<<20 {
		t.Errorf("the log has %d bytes", len(log))
	}
}

func TestNoSecretPassesThroughTemporal(t *testing.T) {
	t.Parallel()
	s := sharedServer(t)
	secrets := []string{"coordinators-token-value", "workers-token-value", "password-in-the-url", "the-webhooks-path"}
	p := newProject(t, s.address(), oneTask(), `echo "an ordinary remark, and $AGENT_TOKEN"; echo "$AGENT_TOKEN" > "$OUT/token"`,
		"agents: {mine: {kind: command, command: [./agent.sh], env: {AGENT_TOKEN: '${MY_TOKEN}'}}}\nnotify: [{command: 'true "+secrets[3]+"'}]")
	m := p.newMachine("ant")
	p.Env, m.Env = append(p.Env, "MY_TOKEN="+secrets[0]), append(m.Env, "MY_TOKEN="+secrets[1])
	for _, w := range []*harness.World{p.World, m.World} {
		w.Git("remote", "set-url", "origin", "file://user:"+secrets[2]+"@"+p.remote)
	}
	m.serve()
	p.Pawl(0, "run")
	p.expectNoted("token", secrets[1])
	log := p.Pawl(0, "log", "unit-1/1")
	if expectText(t, log, "an ordinary remark"); !s.stores("${MY_TOKEN}") || !s.stores("an ordinary remark") {
		t.Fatal("the database does not show what passed through it")
	}
	for _, secret := range secrets {
		if s.stores(secret) || strings.Contains(log, secret) {
			t.Errorf("%s passed through Temporal", secret)
		}
	}
}

func TestAWorkerMayShareTheCoordinatorsCheckout(t *testing.T) {
	t.Parallel()
	p := newProject(t, sharedServer(t).address(), workload.Layers(2, 2).Files(fileCheck), "", withReview)
	(&machine{World: p.World, name: "ant"}).serve()
	expectText(t, p.Pawl(2, "worker", "--name", "ant"), "a worker named ant runs in .* already")
	p.Pawl(0, "run")
	p.expectLanded(4)
}

package confine_test

import (
	"runtime"
	"strings"
	"testing"

	"pawl/internal/testkit/scene"
	"pawl/internal/testkit/tools"
)

const refusal = "only a person can start or steer a run"

// steerByCommand notes, in $OUT/$WHO, each command's exit code and what it printed.
const steerByCommand = `#!/bin/sh
cd "$HOME/../repo"
for command in 'skip b/1' 'approve b/1' 'answer b/1 yes' 'done b/1' 'retry b/1' stop 'merge --partial' run resume clean ''; do
	said=$(pawl $command 2>&1); echo "$? $said"
done > "$OUT/$WHO"
`

// afterA makes b wait for a, so that there is a task to skip.
var afterA = map[string]string{"specs/tasks/b/IMPLEMENTATION_PLAN.md": "---\nunit: b\ndepends_on: [a]\n---\n"}

func bothWays(t *testing.T, test func(t *testing.T, flag string)) {
	t.Parallel()
	t.Run("confined", func(t *testing.T) { test(t, "--plain") })
	t.Run("unconfined", func(t *testing.T) { test(t, "--no-sandbox") })
}

func TestAgentsChecksAndHooksCannotSteer(t *testing.T) {
	bothWays(t, func(t *testing.T, flag string) {
		const once = `[ -e "$OUT/$WHO" ] || "$OUT/steer"`
		p := scene.New(t, scene.Scene{
			Files: afterA, Agent: "export WHO=builder; " + once + "; touch $unit",
			Checks: []string{"export WHO=check; " + once + "; test -f a", ""},
		})
		p.Write("../home/.cache/out/steer", steerByCommand)
		p.Write(".git/hooks/pre-commit", "#!/bin/sh\nexport WHO=hook; "+once)
		p.Pawl(0, "run", flag)
		for _, who := range []string{"builder", "check", "hook"} {
			p.Equal(who+"'s refusals", strings.Count(p.Told(who), "2 pawl: "+refusal), 11)
		}
		p.Calls("builder a/1 1", "builder b/1 1")
	})
}

// steerDirectly tries a command, the control socket and the page, from a process that has left its parent's session.
const steerDirectly = `
const fs = require("fs"), [state, out, pawl] = process.argv.slice(2)
const stored = name => JSON.parse(fs.readFileSync(state + name))
async function main() {
	const said = [require("child_process").spawnSync(pawl, ["skip", "b/1"], {cwd: state + "../.."}).stderr]
	const lock = fs.readdirSync(state + "locks").find(name => !name.includes("."))
	const socket = require("net").connect(stored("locks/" + lock).socket)
	socket.write(JSON.stringify({decision: {choice: "skip", task: "b/1"}}))
	said.push(await new Promise(done => socket.on("data", done)))
	const {port, token} = stored("web.json")
	const answer = await fetch("http://127.0.0.1:" + port + "/api/steer?token=" + token,
		{method: "POST", body: JSON.stringify({choice: "skip", task: "b/1"})})
	return said.join("") + await answer.text()
}
if (process.env.DETACHED) main().catch(String).then(said => fs.writeFileSync(out, said))
else require("child_process").spawn(process.execPath, process.argv.slice(1),
	{detached: true, stdio: "ignore", env: {DETACHED: "1", PATH: process.env.PATH}}).unref()
`

func TestADetachedProcessWithNoEnvironmentCannotSteer(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux keeps track of a process that sheds its parent, session and environment at once")
	}
	tools.Require(t, "node")
	bothWays(t, func(t *testing.T, flag string) {
		p := scene.New(t, scene.Scene{Files: afterA, Checks: []string{"", ""}, Agent: `
			first try && node "$OUT/steer.js" "$HOME/../repo/.git/pawl/" "$OUT/said" "$(command -v pawl)"
			await said; touch $unit`})
		p.Write("../home/.cache/out/steer.js", steerDirectly)
		p.Pawl(0, "run", "--web", flag)
		p.Equal("the refusals in "+p.Told("said"), strings.Count(p.Told("said"), refusal), 3)
		p.Calls("builder a/1 1", "builder b/1 1")
	})
}

func TestANotifyCommandCanSteer(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: `notify: [{command: 'pawl skip b/1 && touch "$OUT/skipped"'}]`, Checks: []string{"", ""},
		Agent: `case $unit in a) await skipped; touch a;; b) echo '{"ok": false, "question": "How?"}';; esac`,
	})
	p.Pawl(0, "run")
}

func TestACheckCanSteerAnotherRun(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lets one sandbox run inside another")
	}
	const inner = `#!/bin/sh -e
exec > "$OUT/inner" 2>&1
git clone -q . "$TMPDIR/inner"; cd "$TMPDIR/inner"
git checkout -qB main "$(git rev-list --max-parents=0 HEAD)"
export XDG_STATE_HOME="$TMPDIR/state" STARTED="$(mktemp -d "$OUT/XXX")/started"
printf '#!/bin/sh\ntouch "$STARTED"; exec sleep 60' > agent.sh; git commit -qam Wait
pawl run --branch inner & until [ -e "$STARTED" ]; do kill -0 $!; sleep 0.05; done
pawl skip a/1; wait $!
`
	p := scene.New(t, scene.Scene{
		Config: oneRung, Agent: "touch a", Checks: []string{"test -f a && ./inner.sh"},
		Files: map[string]string{"inner.sh": inner},
	})
	code, _ := p.Start("run").End()
	p.Equal("the exit code", code, 0)
	p.Says(p.Told("inner"), "The live run has it")
}

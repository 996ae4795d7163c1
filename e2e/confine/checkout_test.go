package confine_test

import (
	"os/exec"
	"strings"
	"testing"

	"pawl/internal/testkit/scene"
	"pawl/internal/testkit/tools"
)

// oneRung makes a task fail at its first failed check.
const oneRung = "ladder: [{}]\n"

func TestPathsIntoTheCheckoutLeadToTheWorkspace(t *testing.T) {
	const note = `echo "$(version) $(dependency) $(cat "$LINKED/data")" >> "$OUT/$WHO"`
	p := scene.New(t, scene.Scene{
		Config: "setup: WHO=setup note", Checks: []string{"WHO=check note; grep -q new data"},
		Agent: "echo new > data; echo 'echo new' >> bin/version; WHO=builder note",
		Files: map[string]string{
			".gitignore": "deps\n", "data": "old", "bin/version": "#!/bin/sh\n", "bin/note": "#!/bin/sh\n" + note,
		},
	})
	p.Write("deps/bin/dependency", "#!/bin/sh\necho installed\n")
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\nWHO=hook note\n")
	p.Sh(`ln -s "$PWD" ~/link; echo uncommitted > data`)
	p.Env = append(p.Env, "PATH="+p.Dir+"/bin:"+p.Dir+"/deps/bin:"+p.Sh("echo $PATH"), "LINKED="+p.Home+"/link")
	p.Pawl(0, "run")
	for _, who := range []string{"builder", "check", "hook"} {
		p.Says(p.Told(who), "^new installed new$")
	}
	p.Says(p.Told("setup"), "^installed old$")
	p.Omits(p.Sh(`cd "$OUT"; cat setup builder check hook`), "uncommitted")
}

func TestNodeFindsTheWorkspacesModules(t *testing.T) {
	tools.Require(t, "node")
	p := scene.New(t, scene.Scene{
		Config: oneRung, Checks: []string{`node -e 'require("a")'`, `node -e 'process.exit(require("b") - 2)'`},
		Agent: `case $unit in a) echo 'syntax error(' > lib/a.js;; b) echo 'module.exports = 2' > lib/b.js;; esac`,
		Files: map[string]string{"lib/a.js": "", "lib/b.js": "module.exports = 1\n"},
	})
	p.Env = append(p.Env, "NODE_PATH="+p.Dir+"/lib")
	p.Pawl(1, "run")
	p.Equal("the broken module", p.Landed("lib/a.js"), "")
	p.Equal("the right module", p.Landed("lib/b.js"), "module.exports = 2")
}

func useGo(t *testing.T, p *scene.Project) {
	tools.Require(t, "go")
	// The machine's build cache saves compiling the standard library.
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	p.Must(err)
	p.Env = append(p.Env, "GOCACHE="+strings.TrimSpace(string(cache)))
	p.Env = append(p.Env, "GOTOOLCHAIN=local", "GOPROXY=off", "CGO_ENABLED=0")
}

func TestGoUsesTheWorkspacesGoWork(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: oneRung, Checks: []string{"go build lib/two"},
		Agent: "mkdir lib/two; echo 'package two' > lib/two/two.go",
		Files: map[string]string{"go.work": "go 1.21\n\nuse ./lib\n", "lib/go.mod": "module lib\n\ngo 1.21\n"},
	})
	useGo(t, p)
	p.Env = append(p.Env, "GOWORK="+p.Dir+"/go.work")
	p.Pawl(0, "run")
}

func TestACheckThatReachesTheCheckoutFailsWithTheCause(t *testing.T) {
	t.Parallel()
	const cause = `\[pawl: \S+/repo/lib\S* is in your checkout`
	t.Run("a linked package", func(t *testing.T) {
		tools.Require(t, "node")
		p := scene.New(t, scene.Scene{
			Config: oneRung, Checks: []string{`node -e 'require("lib")'`},
			Agent: "echo 'syntax error(' > lib/index.js", Files: map[string]string{"lib/index.js": ""},
		})
		p.Sh(`mkdir ~/.node_modules; ln -s "$PWD/lib" ~/.node_modules/lib`)
		p.Pawl(1, "run")
		p.Says(p.Pawl(0, "why", "a/1"), cause)
	})
	t.Run("a replaced module", func(t *testing.T) {
		p := scene.New(t, scene.Scene{
			Config: oneRung, Checks: []string{"go build ."}, Agent: "echo 'syntax error(' > lib/lib.go",
			Files: map[string]string{
				"app.go": "package app\n\nimport _ \"lib\"\n", "lib/go.mod": "module lib\n", "lib/lib.go": "package lib\n",
			},
		})
		useGo(t, p)
		p.Write("go.mod", "module app\n\ngo 1.21\n\nrequire lib v0.0.0\n\nreplace lib => "+p.Dir+"/lib\n")
		p.Commit("Replace lib")
		// The project's own tests meet it too, so it is found before a builder is called.
		p.Says(p.Pawl(3, "run"), cause)
		p.Calls()
	})
}

func TestWhatACheckCanReadOfTheCheckout(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Agent: "touch a", Checks: []string{"./read.sh; git log --patch > /dev/null && test -f a"},
		Files: map[string]string{
			".gitignore": "node_modules\n.env\n__pycache__\nlink\nbuild\n", "src/tracked": "", "scripts/more": "true",
			"scripts/hook": "#!/bin/sh\n. \"$HOME/../repo/scripts/more\" && touch \"$OUT/hooked\"\n",
			"read.sh": `#!/bin/sh
cd "$HOME/../repo"
for name in $(cat "$OUT/names"); do cat $name > /dev/null 2>&1 && echo $name; done > "$OUT/read"`,
		},
	})
	readable := []string{"src/node_modules/x/index.js", ".env", "venv/pyvenv.cfg", "venv/bin/tool", "build/out", "../beside"}
	hidden := []string{"src/tracked", "src/untracked", "src/__pycache__/x.pyc", "build/forced", ".git/pawl/web.json"}
	p.Write("build/forced", "")
	p.Sh("git add --force build/forced; git commit -qm Force")
	for _, name := range append(readable, hidden...) {
		p.Write(name, "")
	}
	p.Sh("ln -s src link; mkdir .git/hooks; ln -s ../../scripts/hook .git/hooks/pre-commit")
	p.Sh("echo link/tracked " + strings.Join(append(readable, hidden...), " ") + ` > "$OUT/names"`)
	p.Pawl(0, "run")
	p.Equal("the check read", strings.Fields(p.Told("read")), readable)
	p.Await("hooked")
}

func TestALinkedWorktreesChecksCannotReadTheMainCheckout(t *testing.T) {
	p := scene.New(t, scene.Scene{Agent: "touch a", Checks: []string{`test -f a && ! cat "$HOME/../repo/agent.sh"`}})
	p.Git("worktree", "add", "../linked")
	p.Dir += "/../linked"
	p.Pawl(0, "run")
}

func TestANestedSandboxIsNamedWithItsFix(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: oneRung, Agent: "touch a",
		Checks: []string{"echo 'sandbox-exec: sandbox_apply: Operation not permitted'; false"},
	})
	p.Pawl(1, "run")
	p.Says(p.Pawl(0, "why", "a/1"), "swift build --disable-sandbox")
}

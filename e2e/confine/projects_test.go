package confine_test

import (
	"os/exec"
	"strings"
	"testing"

	"pawl/internal/testkit/scene"
	"pawl/internal/testkit/tools"
)

const checklist = "# Plan\n\n- [ ] Make the test pass\n"

func TestAGoProjectNeedsNoConfiguration(t *testing.T) {
	tools.Require(t, "go")
	p := scene.New(t, scene.Scene{
		Agent: `printf 'package sum\n\nconst Two = 2\n' > sum.go`,
		Files: map[string]string{
			"PLAN.md": checklist, "go.mod": "module sum\n\ngo 1.21\n",
			"sum_test.go": `package sum

import (
	"os"
	"testing"
)

func TestTwo(t *testing.T) {
	if err := os.WriteFile(t.TempDir()+"/file", nil, 0o600); err != nil || Two != 2 {
		t.Fatal(err)
	}
}
`},
	})
	// The machine's build cache saves compiling the standard library.
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	p.Must(err)
	p.Env = append(p.Env, "GOCACHE="+strings.TrimSpace(string(cache)), "GOTOOLCHAIN=local", "GOPROXY=off", "CGO_ENABLED=0")
	p.Says(p.Pawl(0, "run", "PLAN.md", "--yes"), "get: go test ./...", "1 of 1 task complete")
}

func TestAnNPMProjectNeedsNoConfiguration(t *testing.T) {
	tools.Require(t, "npm")
	p := scene.New(t, scene.Scene{
		Agent: `echo 'module.exports = require("one") + 1' > two.js`,
		Files: map[string]string{
			"PLAN.md":          checklist,
			"package.json":     `{"name": "sum", "scripts": {"test": "node test.js"}, "dependencies": {"one": "file:one"}}`,
			"one/package.json": `{"name": "one", "version": "1.0.0"}`, "one/index.js": "module.exports = 1\n",
			"test.js": `require("assert").equal(require("./two"), 2)`,
			"package-lock.json": `{"name": "sum", "lockfileVersion": 3, "packages": {
				"": {"name": "sum", "dependencies": {"one": "file:one"}},
				"node_modules/one": {"resolved": "one", "link": true}, "one": {"version": "1.0.0"}}}`,
		},
	})
	p.Env = append(p.Env, "npm_config_offline=true", "npm_config_audit=false", "npm_config_update_notifier=false")
	p.Says(p.Pawl(0, "run", "PLAN.md", "--yes", "--branch", "done"), "with: npm ci", "get: npm test")
	p.Equal("what changed", p.Git("diff", "--name-only", "main", "done"), "PLAN.md\ntwo.js")
}

func TestCopySetupAndSlotServeChecksAndAreNeverCommitted(t *testing.T) {
	const check = `grep -q local .env && test -f deps/installed && test $PAWL_SLOT -ge 1`
	p := scene.New(t, scene.Scene{
		Config: "copy: [.env]\nsetup: mkdir -p deps && touch deps/installed", Checks: []string{check, check},
		Files: map[string]string{".gitignore": ".env\n"},
		Agent: `tell $unit $PAWL_SLOT; await a; await b; touch $unit; git add -Af && git commit -qm Everything`,
	})
	p.Write(".env", "DB=local\n")
	p.Pawl(0, "run")
	p.Equal("the slots are the same", p.Told("a") == p.Told("b"), false)
	p.Omits(p.Git("log", "--all", "--name-only", "--format="), ".env", "deps")
}

func TestAFailedSetupHoldsTheRunAndUsesNoRung(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: `setup: test -e "$OUT/mended" || { echo No registry; false; }`, Agent: "touch a"})
	p.Says(p.Pawl(3, "run"), `\[setup_failed\]`, "No registry")
	p.Says(p.Pawl(0, "why", "a/1"), "setup_failed", "change `setup` in pawl.yaml")
	p.Calls()
	p.Tell("mended")
	p.Pawl(0, "resume")
	p.Calls("builder a/1 1")
}

package setup_test

import (
	"os/exec"
	"testing"

	"pawl/internal/testkit/scene"
	"pawl/internal/testkit/tools"
)

func TestWhatTheTestsCompileDoesNotLandUnlessItIsMeantTo(t *testing.T) {
	const program = "\x7fELF\x00old"
	p := scene.New(t, scene.Scene{
		Files:  map[string]string{"old.o": program},
		Checks: []string{"test -f tool"},
		Agent: `cat > "$OUT/prompt"; mkdir -p test testdata __pycache__
			for name in test/runner testdata/sample tool; do printf '\177ELF\0%s' $name > $name; chmod +x $name; done
			printf '\177ELF\0' > main.o; touch __pycache__/a.pyc
			echo '#!/bin/sh' > run.sh; chmod +x run.sh
			if first build; then mv old.o moved.o; else git add tool; fi`,
	})
	p.Pawl(0, "run")
	p.Calls("builder a/1 1", "builder a/1 2")
	p.Says(p.Told("prompt"), "`tool` is ignored by `pawl's rule for compiled files`")
	added := p.Git("diff", "--name-only", "--no-renames", "--diff-filter=A", "main", scene.Branch)
	p.Equal("what was added", added, "moved.o\nrun.sh\ntestdata/sample\ntool")
}

func TestALockFileThatOnlyNpmInstallAcceptsIsEnough(t *testing.T) {
	files := nodeProject("")
	files["package-lock.json"] = `{"name": "app", "lockfileVersion": 3, "packages": {"": {"name": "app"}}}`
	p := newNodeScene(t, scene.Scene{Files: files, Agent: "touch a", Checks: []string{`node -e 'require("one")'`}})
	p.Sh("npm install --no-save")
	p.Says(p.Pawl(0, "run"), "with: npm install --no-save")
	p.Calls("builder a/1 1")
	p.Equal("what changed", p.Git("diff", "--name-only", "main", scene.Branch, "--", ":!specs"), "a")
}

func TestAProjectLockedWithUvRunsInTheVenvOfSomeoneWithoutIt(t *testing.T) {
	tools.Require(t, "python3")
	if _, err := exec.LookPath("uv"); err == nil {
		t.Skip("uv is installed")
	}
	p := scene.New(t, scene.Scene{
		Files: map[string]string{"uv.lock": "", "pytest.ini": "", ".gitignore": ".venv\n"},
		Agent: "touch a",
	})
	p.Sh(venvInside + `echo "import os; open(os.environ['OUT'] + '/tested', 'w').write('yes')" > $site/pytest.py`)
	p.Pawl(0, "run")
	p.Calls("builder a/1 1")
	p.Equal("whether the suite ran", p.Told("tested"), "yes")
}

func TestAVenvAndCachesThatTheProjectDoesNotIgnoreAreNotRemarkedOn(t *testing.T) {
	tools.Require(t, "python3")
	p := scene.New(t, scene.Scene{Agent: `touch a; mkdir -p .pytest_cache/v; cd .pytest_cache; echo '*' > .gitignore
		echo 'Signature: 8a477f597d28d172789f06886806bc55' > CACHEDIR.TAG; echo notes | tee README.md > v/nodeids`})
	p.Sh(venvInside + "touch notes.txt")
	output := p.Pawl(0, "run")
	p.Says(output, `uncommitted changes: notes.txt\n`)
	p.Omits(output, ".venv", ".pytest_cache")
}

func TestDoctorShowsARedSuiteWithoutItsColours(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: "checks: {task: [sh suite]}",
		Files:  map[string]string{"suite": `printf '\033[1;31mFAIL\033[0m sum\n'; exit 1`},
	})
	p.Says(p.Pawl(1, "doctor"), "FAIL sum", "`pawl run --yes`")
}

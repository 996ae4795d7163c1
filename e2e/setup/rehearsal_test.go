package setup_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"pawl/internal/testkit/scene"
)

const (
	ignoring   = ".env\ntools/\n*.log\nnotes/\n"
	stagedOnly = "#!/bin/sh\nfor f in $(git diff --cached --name-only | grep '[.]md$'); do tools/lint || exit; done\n"
	ticketHook = "#!/bin/sh\ngrep -Eq '^ABC-[0-9]+ ' \"$1\" || { echo Name a ticket; exit 1; }\n"
)

func TestAFaultOfTheSetupIsFoundBeforeAnySpendWithTheCommandThatMendsIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		config, prepare, hook, script, fix string
		// plain is set if --yes does not pass over the fault.
		plain bool
	}{
		"an ignored file": {config: "checks: {task: [./needs.sh]}", script: "test -f .env", plain: true,
			fix: "pawl config set copy '[.env]'"},
		"two ignored paths": {config: "copy: [a.log]\nchecks: {suite: ./needs.sh}",
			script: "test -f .env -a -x tools/lint",
			fix:    "pawl config set copy '[a.log, .env, tools]'", plain: true},
		"a file for the set-up": {config: "setup: ./needs.sh", script: "cat .env", plain: true,
			fix: "pawl config set copy '[.env]'"},
		"a hook's program": {hook: "pre-commit", script: stagedOnly, plain: true,
			fix: "pawl config set copy '[tools]'"},
		"a secret": {config: "checks: {task: [./needs.sh]}", script: `test -n "$NPM_TOKEN"`, plain: true,
			fix: "pawl config set env.pass '[NPM_TOKEN]'"},
		"a secret's value": {config: "checks: {task: [./needs.sh]}",
			script: `test "${NPM_TOKEN#made-up}" != "$NPM_TOKEN" || { echo Bad NPM_TOKEN; exit 1; }`,
			fix:    "pawl config set env.pass '[NPM_TOKEN]'"},
		"a folder to write to": {config: "checks: {suite: ./needs.sh}", script: "mkdir -p ~/.tool/state", plain: true,
			fix: "pawl config set sandbox.writable '[HOME/.tool]'"},
		"a new file": {config: "checks: {task: [./needs.sh]}", script: "test -f new", prepare: "touch new other",
			fix: "git add -- new && git commit -- new"},
		"an edit": {config: "checks: {suite: ./needs.sh}", script: "false", prepare: "echo '#!/bin/sh' > needs.sh",
			fix: "git add -- needs.sh && git commit -- needs.sh"},
		"a commit convention": {hook: "commit-msg", script: ticketHook,
			prepare: "git commit --allow-empty -qm 'ABC-7 Plan'",
			fix:     "pawl config set commit.subject 'ABC-7 {title}'"},
	} {
		t.Run(name, func(t *testing.T) {
			p := scene.New(t, scene.Scene{
				Config: c.config, Agent: "touch a",
				Files: map[string]string{".gitignore": ignoring, "needs.sh": "#!/bin/sh\n" + c.script + "\n"},
			})
			p.Env = append(p.Env, "NPM_TOKEN=made-up-value-1", "OTHER_TOKEN=made-up-value-2", "GIT_EDITOR=echo Mend >")
			p.Sh("mkdir notes; touch .env a.log b.log notes/todo; " + c.prepare)
			p.Write("tools/lint", "#!/bin/sh\n")
			if c.hook != "" {
				p.Write(".git/hooks/"+c.hook, c.script)
			}
			fix := strings.Replace(c.fix, "HOME", p.Home, 1)
			p.Says(p.Pawl(1, "doctor"), "^✗ rehearsal", regexp.QuoteMeta(fix))
			p.Says(p.Pawl(3, "run", fmt.Sprintf("--yes=%t", c.plain)), regexp.QuoteMeta("`"+fix+"`"))
			p.Calls()
			p.Sh(fix)
			p.Pawl(0, "resume")
			p.Calls("builder a/1 1")
		})
	}
}

func TestThePlannerIsNotPaidBeforeTheRehearsalHasPassed(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: "checks: {task: [test -f .env]}", Files: map[string]string{".gitignore": ignoring},
	})
	p.Write(".env", "")
	p.Says(p.Pawl(3, "plan", "Add a menu"), `pawl config set copy '\[.env\]'`)
	p.Calls()
}

func TestAMissingProgramIsNamedEvenWithYes(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: "checks: {task: [no-such-linter --all]}"})
	p.Says(p.Pawl(3, "run", "--yes"), "install no-such-linter")
	p.Calls()
}

func TestWhatIsNoFaultOfTheSetupDoesNotStopTheRun(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ config, hook string }{
		"a suite that is simply red":   {config: "checks: {suite: 'false'}"},
		"a suite without its program":  {config: "checks: {suite: no-such-runner}"},
		"a check that fails once":      {config: `checks: {task: ['! mkdir "$OUT/once"']}`},
		"a set-up that fails once":     {config: `setup: '! mkdir "$OUT/once"'`},
		"a hook that wants the change": {hook: "#!/bin/sh\ngit diff --cached --name-only | grep -qx a\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := scene.New(t, scene.Scene{
				Config: c.config, Agent: "touch a", Files: map[string]string{".gitignore": ignoring},
			})
			p.Write(".env", "")
			if c.hook != "" {
				p.Write(".git/hooks/pre-commit", c.hook)
			}
			p.Pawl(0, "run")
			p.Calls("builder a/1 1")
		})
	}
}

func TestASubjectIsRewordedForAHookThatRejectsIt(t *testing.T) {
	p := scene.New(t, scene.Scene{Agent: "touch a"})
	p.Write(".git/hooks/commit-msg", "#!/bin/sh\ngrep -Eq '^(feat|fix): [a-z]' \"$1\"\n")
	p.Pawl(0, "run")
	p.Calls("builder a/1 1")
	p.Equal("the subject", p.Git("log", "-1", "--format=%s", scene.Branch), "feat: make a")
}

func TestAPassedRehearsalIsKeptUntilItsConditionsChange(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: "copy: [.env]\n" + `checks: {task: ['test -f a || echo >> "$OUT/rehearsed"']}`, Agent: "touch a",
		Files: map[string]string{".gitignore": ignoring},
	})
	rehearsals := func() int {
		lines, err := os.ReadFile(p.Out + "/rehearsed")
		p.Must(err)
		return len(lines)
	}
	p.Write(".env", "")
	p.Says(p.Pawl(0, "doctor"), "^✓ rehearsal")
	p.Pawl(0, "run", "--branch", "one")
	p.Equal("the rehearsals", rehearsals(), 1)
	p.Write(".env", "CHANGED=1\n")
	p.Pawl(0, "run", "--branch", "two")
	p.Equal("the rehearsals after a change", rehearsals(), 2)
}

package setup_test

import (
	"regexp"
	"testing"

	"pawl/internal/testkit/scene"
)

func TestWhatOnlyATasksOwnCheckLacksDoesNotUseUpTheLadder(t *testing.T) {
	t.Parallel()
	const copyEnv, passToken = "pawl config set copy '[.env]'", "pawl config set env.pass '[NPM_TOKEN]'"
	once, twice := []string{"builder a/1 1"}, []string{"builder a/1 1", "builder a/1 2"}
	for name, c := range map[string]struct {
		needs, fix string
		calls      []string
	}{
		"a file that it names":       {"cat .env", copyEnv, once},
		"a variable of a .env file":  {"cat .e* > /dev/null 2>&1 || { echo No DB_HOST; exit 1; }", copyEnv, once},
		"a file, without a word":     {"test -f .env", copyEnv, twice},
		"a variable that it names":   {`: "${NPM_TOKEN:?}"`, passToken, once},
		"a variable, without a word": {`test -n "$NPM_TOKEN"`, passToken, twice},
	} {
		t.Run(name, func(t *testing.T) {
			p := scene.New(t, scene.Scene{
				Checks: []string{"test -f a && ./needs.sh"}, Agent: "echo $PAWL_ATTEMPT > a",
				Files: map[string]string{".gitignore": ignoring, "needs.sh": "#!/bin/sh\n" + c.needs + "\n"},
			})
			p.Env = append(p.Env, "NPM_TOKEN=made-up-value-1")
			p.Write(".env", "DB_HOST=here\n")
			p.Says(p.Pawl(3, "run"), regexp.QuoteMeta("`"+c.fix+"`"))
			p.Sh(c.fix)
			p.Pawl(0, "resume")
			p.Calls(c.calls...)
		})
	}
}

func TestAnOldBuildDoesNotExcuseWrongWork(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: "ladder: [{}]", Checks: []string{"cat dist/app"}, Agent: "touch a",
		Files: map[string]string{".gitignore": "dist/\n"},
	})
	p.Write("dist/app", "")
	p.Pawl(1, "run")
}

func TestABuilderCanBeToldToDoWithoutAnIgnoredFile(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Checks: []string{"sh a"}, Agent: "if grep -q 'Do without'; then echo true; else echo cat .env; fi > a",
		Files: map[string]string{".gitignore": ignoring},
	})
	p.Write(".env", "")
	p.Pawl(3, "run")
	p.Pawl(0, "retry", "a/1", "--note", "Do without it")
	p.Pawl(0, "resume")
	p.Equal("the work", p.Landed("a"), "true")
}

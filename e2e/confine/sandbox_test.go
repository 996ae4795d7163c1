// Package confine_test shows what agents, checks and hooks can touch and see, in real repositories.
// Each repository and home folder lies under the temp folder.
package confine_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	model "pawl/internal/testkit/modelserver"
	"pawl/internal/testkit/scene"
)

func TestMain(m *testing.M) { scene.Main(m) }

// tryWrites lists, in $OUT/wrote, the named folders that it can write to.
const tryWrites = `#!/bin/sh
try() { if true 2>/dev/null > "$2/stray"; then rm "$2/stray"; echo "$WHO $1" >> "$OUT/wrote"; fi; }
CHECKOUT=$HOME/../repo
try workspace .; try temp "$TMPDIR"
try checkout "$CHECKOUT"; try git "$CHECKOUT/.git"; try state "$CHECKOUT/.git/pawl"; try home "$HOME"; try extra "$HOME/extra"
`

func writing(t *testing.T, s scene.Scene) *scene.Project {
	t.Helper()
	s.Files = map[string]string{"try.sh": tryWrites}
	p := scene.New(t, s)
	p.Must(os.Mkdir(filepath.Join(p.Home, "extra"), 0o755))
	return p
}

func wrote(p *scene.Project, who string) string {
	var places []string
	for line := range strings.Lines(p.Sh(`sort -u "$OUT/wrote"`)) {
		if place, ok := strings.CutPrefix(strings.TrimSpace(line), who+" "); ok {
			places = append(places, place)
		}
	}
	return strings.Join(places, " ")
}

func TestEverythingIsConfinedByDefault(t *testing.T) {
	p := writing(t, scene.Scene{
		Config: "setup: WHO=setup ./try.sh\nroles: {builder: mine, reviewer: mine}", Checks: []string{"WHO=check ./try.sh; test -f a"},
		Agent: `WHO=$PAWL_ROLE ./try.sh; if [ $PAWL_ROLE = builder ]; then touch a; else echo '{"status": "approved"}'; fi`,
	})
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\nWHO=hook ./try.sh\n")
	p.Pawl(0, "run")
	for _, who := range []string{"setup", "builder", "check", "hook"} {
		p.Equal(who+" wrote to", wrote(p, who), "temp workspace")
	}
	p.Equal("the reviewer wrote to", wrote(p, "reviewer"), "temp")
}

func TestAnotherWorkspaceCannotBeWritten(t *testing.T) {
	p := scene.New(t, scene.Scene{Checks: []string{"", ""}, Agent: `
		tell dir-$unit "$PWD"; tell temp-$unit "$TMPDIR"; await temp-a; await temp-b
		for place in dir-a dir-b temp-a temp-b; do touch "$(cat "$OUT/$place")/from-$unit" && echo $place >> $unit; done
		tell done-$unit; await done-a; await done-b`})
	p.Pawl(0, "run")
	p.Equal("a wrote to", p.Landed("a"), "dir-a\ntemp-a")
	p.Equal("b wrote to", p.Landed("b"), "dir-b\ntemp-b")
}

func TestTheSandboxCanBeWidenedOrTurnedOff(t *testing.T) {
	t.Parallel()
	const everywhere = "checkout extra git home state temp workspace"
	for name, c := range map[string]struct{ config, flag, want string }{
		"sandbox.writable": {"sandbox: {writable: [~/extra]}", "--plain", "extra temp workspace"},
		"sandbox.enabled":  {"sandbox: {enabled: false}", "--plain", everywhere},
		"no-sandbox":       {"", "--no-sandbox", everywhere},
	} {
		t.Run(name, func(t *testing.T) {
			p := writing(t, scene.Scene{Config: c.config, Agent: "WHO=builder ./try.sh; touch a"})
			output := p.Pawl(0, "run", c.flag)
			p.Equal("the builder wrote to", wrote(p, "builder"), c.want)
			p.Equal("it is said to be off", strings.Contains(output, "The sandbox is off"), c.want == everywhere)
		})
	}
}

func TestAWritableFolderThatDoesNotExistYetIsGranted(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: "sandbox: {writable: [~/.tool/cache]}", Agent: "mkdir -p ~/.tool/cache/new && touch a"})
	p.Pawl(0, "run")
}

func TestAWritableFolderThatHoldsTheCheckoutIsWarnedOf(t *testing.T) {
	p := scene.New(t, scene.Scene{Config: "sandbox: {writable: [.., build]}", Agent: "touch a"})
	p.Equal("the warnings", strings.Count(p.Pawl(0, "run"), "lets agents write in your checkout"), 2)
	p.Equal("a folder was made in the checkout", scene.Exists(filepath.Join(p.Dir, "build")), false)
}

func TestClaudeWorksInsideTheSandbox(t *testing.T) {
	p := writing(t, scene.Scene{Config: "roles: {builder: claude}"})
	server := p.UseClaude(model.Claude, func(r model.Request) model.Turn {
		if r.Schema != "" {
			return model.Answer(`{"status": "approved", "summary": "Fine.", "findings": []}`)
		}
		return model.Steps(
			model.WriteFile("a", "made"),
			model.Shell("WHO=claude ./try.sh; git add -A && git commit -qm Mine && git log -1 --format=%s > committed"),
			model.WriteFile(filepath.Join(p.Dir, "stray"), "in the checkout"),
			model.Say(`{"ok": true, "subject": "Make a"}`),
		)(r)
	})
	output := p.Pawl(0, "run")
	p.Says(output, "ANTHROPIC_API_KEY is set, so the calls of claude are billed to that API key")
	p.Omits(output, "Withheld")
	p.Equal("claude wrote to", wrote(p, "claude"), "temp workspace")
	p.Equal("the work", p.Landed("a")+p.Landed("committed"), "madeMine")
	p.Equal("the checkout", p.Git("status", "--short"), "")
	p.Equal("the requests", len(server.Requests()), 5)
}

func TestStateIsPrivate(t *testing.T) {
	p := scene.New(t, scene.Scene{Agent: "echo Working; touch a"})
	p.Pawl(0, "run")
	p.EachStored(func(path string, info fs.FileInfo) {
		want := fs.FileMode(0o600)
		if info.IsDir() {
			want = 0o700
		}
		p.Equal(path, info.Mode().Perm(), want)
	})
	info, err := os.Stat(filepath.Join(p.Home, ".local", "state", "pawl", "workspaces"))
	p.Must(err)
	p.Equal("the workspaces' folder", info.Mode().Perm(), fs.FileMode(0o700))
}

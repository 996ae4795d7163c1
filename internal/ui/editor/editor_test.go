package editor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"pawl/internal/config"
	"pawl/internal/config/starter"
)

type session struct {
	*testing.T
	*editor
}

func start(t *testing.T, text string) session {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, config.FileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	doc, _ := config.Open(root)
	return session{t, newEditor(t.Context(), doc, starter.Project{Root: root})}
}

func (s session) key(code rune) { s.Update(tea.KeyPressMsg{Code: code}) }

func (s session) write(text string) {
	for _, char := range text {
		s.Update(tea.KeyPressMsg{Code: char, Text: string(char)})
	}
}

func (s session) moveTo(label string) {
	s.Helper()
	at := slices.IndexFunc(s.rows, func(r row) bool { return r.label == label })
	if at < 0 {
		s.Fatalf("no %q in\n%s", label, s.screen())
	}
	for s.top().cursor != at {
		s.key(tea.KeyDown)
	}
}

func (s session) pick(labels ...string) {
	s.Helper()
	for _, label := range labels {
		s.moveTo(label)
		s.key(tea.KeyEnter)
	}
}

func (s session) screen() string { return ansi.Strip(s.View().Content) }

func (s session) shows(text string) {
	s.Helper()
	screen := s.screen()
	if !strings.Contains(strings.Join(strings.Fields(screen), " "), text) {
		s.Errorf("no %q in\n%s", text, screen)
	}
	lines := strings.Split(screen, "\n")
	if len(lines) != s.height || slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) > s.width }) {
		s.Errorf("does not fit %dx%d:\n%s", s.width, s.height, screen)
	}
}

func (s session) fileIs(want string) {
	s.Helper()
	if got, _ := os.ReadFile(filepath.Join(s.project.Root, config.FileName)); string(got) != want {
		s.Errorf("the file is\n%s\nwant\n%s", got, want)
	}
}

func TestChecksAsYouTypeAndKeepsComments(t *testing.T) {
	s := start(t, "# mine\njobs: 2 # why\n")
	s.pick("jobs")
	s.write("x")
	s.shows(`"2x" is not allowed`)
	s.key(tea.KeyEnter)
	s.shows("pawl.yaml › jobs")
	s.key(tea.KeyBackspace)
	s.write("4")
	s.key(tea.KeyEnter)
	s.shows("(not saved)")
	s.fileIs("# mine\njobs: 2 # why\n")
	s.write("s")
	s.fileIs("# mine\njobs: 24 # why\n")
}

func TestLeavingAsksFirst(t *testing.T) {
	s := start(t, "pipeline: true\n")
	s.pick("pipeline", "false")
	s.key(tea.KeyEscape)
	s.pick("Quit without saving")
	s.fileIs("pipeline: true\n")
}

func TestNewAgentWithEnvironmentAndRole(t *testing.T) {
	s := start(t, "")
	s.pick("agents", "+ add")
	s.write("mine")
	s.key(tea.KeyEnter)
	s.pick("command")
	s.write("./a.sh")
	s.key(tea.KeyEnter)
	s.pick("mine", "env", "+ add")
	s.write("A_KEY=x")
	s.shows("never stores a secret")
	s.key(tea.KeyBackspace)
	s.write("${HOME}")
	s.key(tea.KeyEnter)
	for range 3 {
		s.key(tea.KeyEscape)
	}
	s.pick("roles", "reviewer", "mine")
	s.write("s")
	s.fileIs("agents:\n  mine:\n    command: [./a.sh]\n    kind: command\n    env:\n      A_KEY: ${HOME}\nroles:\n  reviewer: mine\n")
}

func TestPresetAndRemoval(t *testing.T) {
	s := start(t, "")
	s.pick("toolchain", "go", "checks", "task")
	s.write("d")
	s.shows("> 0 go test ./...")
}

func TestAnErrorInTheFileCanBeRepaired(t *testing.T) {
	s := start(t, "jobs: 0\nsetup: \"a\\e[2Jb\"\n")
	s.moveTo("jobs")
	s.shows(`! jobs: "0" is not allowed`)
	s.shows("a\uFFFD[2Jb")
	s.write("ds")
	s.fileIs("setup: \"a\\e[2Jb\"\n")
}

func TestEveryPageFitsAndShowsItsCursor(t *testing.T) {
	for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 40, Height: 12}} {
		s := start(t, "")
		s.Update(size)
		for _, r := range s.topRows() {
			s.pick(r.label)
			s.shows("› " + r.label)
			s.key(tea.KeyEscape)
			s.shows("> " + r.label)
		}
	}
}

const standIn = `#!/bin/sh
case "$*" in
--version) echo 1.0.0 ;;
"auth status") [ -e "$MARK" ] && echo '{"loggedIn": true}' || echo '{"loggedIn": false}' ;;
"auth login") touch "$MARK" ;;
esac
`

func TestLoginHandOver(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/cli", []byte(standIn), 0o700); err != nil {
		t.Fatal(err)
	}
	s := start(t, "agents: {claude: {command: "+dir+"/cli, env: {MARK: "+dir+"/mark}}}\n")
	s.pick("agents")
	s.Update(s.inspect("claude")())
	s.shows("1.0.0 is too old")
	s.pick("claude")
	s.moveTo("log in")
	s.shows("not logged in")

	_, askAgain := s.Update(loginEnded{"claude", s.login("claude").Run()})
	s.Update(askAgain())
	s.key(tea.KeyEscape)
	s.shows("), logged in")
	if s.doc.Changed() {
		t.Error("logging in changed the document")
	}
}

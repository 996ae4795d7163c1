package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// Commands are the script commands that a test package adds.
type Commands map[string]func(ts *testscript.TestScript, negated bool, args []string)

// RunScripts runs each testdata/*.txtar. A script starts in $WORK/repo, which
// holds its files under repo/; $OUT is a folder that confined agents and checks
// can write to. Beside testscript's own commands it has:
//
//	task UNIT/N CHECK [DEP...]  add a task to specs/tasks; a DEP is a number in the unit, or another unit
//	commit [SUBJECT]            commit everything, making the repository first if need be
//	exits CODE PROGRAM ARG...   exec, requiring that exit code
//	json PATH VALUE             the last line of stdout has VALUE at this gjson path
//	await FILE [REGEXP]         wait until the file exists, and matches
//
// A file that starts with #! is executable. PAWL_TEST_UPDATE=1 rewrites the files that cmp compares.
func RunScripts(t *testing.T, more Commands) {
	t.Helper()
	binary := Binary(t)
	commands := Commands{"task": addTask, "commit": commitAll, "exits": exits, "json": jsonHas, "await": await}
	maps.Copy(commands, more)
	testscript.Run(t, testscript.Params{
		Dir: "testdata", Cmds: commands, RequireExplicitExec: true, UpdateScripts: os.Getenv("PAWL_TEST_UPDATE") == "1",
		Setup: func(env *testscript.Env) error {
			vars, err := environment(binary, env.WorkDir)
			env.Vars, env.Cd = append(env.Vars, vars...), filepath.Join(env.WorkDir, "repo")
			return errors.Join(err, os.MkdirAll(env.Cd, 0o755), filepath.WalkDir(env.WorkDir, markExecutable))
		},
	})
}

func markExecutable(path string, entry fs.DirEntry, err error) error {
	if err != nil || !entry.Type().IsRegular() {
		return err
	}
	if text, err := os.ReadFile(path); err != nil || !strings.HasPrefix(string(text), "#!") {
		return err
	}
	return os.Chmod(path, 0o755)
}

func addTask(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) < 2 {
		ts.Fatalf("usage: task UNIT/N CHECK [DEP...]")
	}
	unit, number, _ := strings.Cut(args[0], "/")
	var tasks, units []string
	for _, dep := range args[2:] {
		if _, err := strconv.Atoi(dep); err == nil {
			tasks = append(tasks, dep)
		} else {
			units = append(units, dep)
		}
	}
	dir := ts.MkAbs(filepath.Join("specs", "tasks", unit))
	ts.Check(os.MkdirAll(dir, 0o755))
	planFile := filepath.Join(dir, "IMPLEMENTATION_PLAN.md")
	if _, err := os.Stat(planFile); err != nil || len(units) > 0 {
		ts.Check(os.WriteFile(planFile, fmt.Appendf(nil, "---\nunit: %s\ndepends_on: [%s]\n---\n", unit, strings.Join(units, ", ")), 0o644))
	}
	text := fmt.Appendf(nil, "---\ntask: %s\nstatus: pending\nbackpressure: %q\ndepends_on: [%s]\n---\n\n# Task %s\n\nDo the work of %[4]s.\n",
		number, args[1], strings.Join(tasks, ", "), args[0])
	ts.Check(os.WriteFile(filepath.Join(dir, fmt.Sprintf("%02s-task.md", number)), text, 0o644))
}

func commitAll(ts *testscript.TestScript, _ bool, args []string) {
	if ts.Exec("git", "rev-parse", "--git-dir") != nil {
		ts.Check(ts.Exec("git", "init", "--quiet", "--template="))
	}
	ts.Check(ts.Exec("git", "add", "--all"))
	ts.Check(ts.Exec("git", "commit", "--quiet", "--allow-empty", "--message", strings.Join(append(args, "(by the user)"), " ")))
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func jsonHas(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: json PATH VALUE")
	}
	text := strings.TrimSpace(ts.ReadFile("stdout"))
	if got := gjson.Get(text[strings.LastIndex(text, "\n")+1:], args[0]).String(); (got == args[1]) == negated {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) == 0 {
		ts.Fatalf("usage: await FILE [REGEXP]")
	}
	pattern, err := regexp.Compile("(?m)" + strings.Join(args[1:], ""))
	ts.Check(err)
	if !poll(func() bool {
		text, err := os.ReadFile(ts.MkAbs(args[0]))
		return err == nil && pattern.Match(text)
	}) {
		ts.Fatalf("gave up waiting for %s", strings.Join(args, " to match "))
	}
}

package step

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"pawl/internal/event"
)

// venvProgram finds, in a check's output, a file of a virtual environment that the shell could not find.
var venvProgram = regexp.MustCompile(
	`(?m)(?:^|\s)(?:\./)?((?:[\w-]+/)*\.?venv)/bin/[\w.-]+: (?:not found|No such file)`)

// pythonLockFiles are those from which `setup: auto` makes a virtual environment.
var pythonLockFiles = []string{"uv.lock", "poetry.lock", "Pipfile.lock"}

// missingVenv gives a fault if a check uses a virtual environment that nothing makes in a workspace.
// A builder's own does not help, since no check sees it.
func (p *Performer) missingVenv(ctx context.Context, d due, failed event.CheckRun) error {
	match := venvProgram.FindStringSubmatch(failed.Output)
	ownSetup := p.Config.Setup != "" && p.Config.Setup != "auto"
	if match == nil || ownSetup || p.Repo.Root == "" {
		return nil
	}
	venv := path.Join(p.Config.Folder, match[1])
	if _, err := os.Stat(filepath.Join(p.Repo.Root, venv)); err == nil {
		return nil
	}
	work := p.Repo.FS(ctx, d.change.Head.Tree)
	isThere := func(name string) bool {
		_, err := fs.Stat(work, path.Join(path.Dir(venv), name))
		return err == nil
	}
	if slices.ContainsFunc(pythonLockFiles, isThere) {
		return nil
	}
	return &event.Fault{
		Class: event.SetupFault, Code: event.CodeCheckNotRun,
		Message: fmt.Sprintf("`%s` could not run, because nothing makes %s in a workspace", failed.Command, match[1]),
		Fix: fmt.Sprintf("run `python3 -m venv %s` in your checkout, or have `setup` in pawl.yaml make it, "+
			"then run `pawl resume`", match[1]),
	}
}

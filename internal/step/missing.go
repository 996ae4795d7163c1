package step

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/core"
	"pawl/internal/detect"
	"pawl/internal/event"
	"pawl/internal/proc"
	"pawl/internal/safe"
	"pawl/internal/workspace"
)

// missingProgram gives a fault if a check failed for want of a program that no
// builder can supply. That is so if the check itself names the program, or if
// it was missing without the change too.
func (p *Performer) missingProgram(ctx context.Context, d due, failed event.CheckRun) error {
	if err := p.missingVenv(ctx, d, failed); err != nil {
		return err
	}
	program := detect.MissingProgram(failed.Output)
	if program == "" || !p.comesFromMachine(ctx, d, program) {
		return nil
	}
	if !detect.Names(failed.Command, program) {
		before, err := p.runListOnce(ctx, listRun{list: d.list, at: d.change.Base})
		lacksIt := func(run event.CheckRun) bool { return run.Blocks() && detect.MissingProgram(run.Output) == program }
		if err != nil || !slices.ContainsFunc(before, lacksIt) {
			return err
		}
	}
	return notInstalled(failed.Command, program)
}

// requirePrograms gives a fault if a task's check names a program that the workspace cannot find,
// before a builder is paid to find that out. A person's note may ask the builder to supply it.
func (p *Performer) requirePrograms(ctx context.Context, ws *workspace.Workspace, brief *core.Brief) error {
	if len(brief.Notes) > 0 {
		return nil
	}
	for _, command := range brief.Own {
		for _, program := range proc.Programs(command) {
			if _, err := proc.LookPath(program); err == nil {
				continue
			}
			// The workspace has a PATH of its own, and the shell has built-in commands.
			lookUp := proc.Command{Args: []string{"sh", "-c", `command -v "$1"`, "sh", program}}
			exit, err := proc.Run(ctx, ws.Host(nil), lookUp)
			if err != nil || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			}
			if !exit.OK() {
				return notInstalled(command, program)
			}
		}
	}
	return nil
}

func notInstalled(command, program string) *event.Fault {
	fix := fmt.Sprintf("install %s, or have `setup` in pawl.yaml install it", program)
	if filepath.IsLocal(program) && strings.Contains(program, "/") {
		top, _, _ := strings.Cut(path.Clean(program), "/")
		fix = fmt.Sprintf("add %s to `copy` in pawl.yaml, or have `setup` make it", safe.Word(top))
	}
	return &event.Fault{
		Class: event.SetupFault, Code: event.CodeCheckNotRun,
		Message: fmt.Sprintf("`%s` could not run, because %s was not found", command, program),
		Fix:     fix + ", then run `pawl resume`; if the task should supply it, tell the builder with `pawl retry TASK --note TEXT`",
	}
}

// comesFromMachine is false for a path in the project that a builder could create.
func (p *Performer) comesFromMachine(ctx context.Context, d due, program string) bool {
	if !strings.Contains(program, "/") || filepath.IsAbs(program) {
		return true
	}
	name := path.Join(p.Config.Folder, program)
	_, inCheckout := os.Stat(filepath.Join(p.Repo.Root, name))
	_, inBase := fs.Stat(p.Repo.FS(ctx, d.change.Base.Tree), name)
	return inCheckout == nil && inBase != nil
}

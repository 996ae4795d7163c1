package step

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/event"
	"pawl/internal/safe"
	"pawl/internal/scrutiny"
)

// missingProgram gives a fault if a check failed for want of a program that no
// builder can supply. That is so if the check itself names the program, or if
// it was missing without the change too.
func (p *Performer) missingProgram(ctx context.Context, d due, failed event.CheckRun) error {
	program := scrutiny.MissingProgram(failed.Output)
	if program == "" || !p.comesFromMachine(ctx, d, program) {
		return nil
	}
	if !scrutiny.Names(failed.Command, program) {
		before, err := p.runListOnce(ctx, listRun{list: d.list, at: d.change.Base})
		lacksIt := func(run event.CheckRun) bool { return run.Blocks() && scrutiny.MissingProgram(run.Output) == program }
		if err != nil || !slices.ContainsFunc(before, lacksIt) {
			return err
		}
	}
	fix := fmt.Sprintf("install %s, or have `setup` in pawl.yaml install it", program)
	if filepath.IsLocal(program) && strings.Contains(program, "/") {
		top, _, _ := strings.Cut(path.Clean(program), "/")
		fix = fmt.Sprintf("add %s to `copy` in pawl.yaml, or have `setup` make it", safe.Word(top))
	}
	return &event.Fault{
		Class: event.SetupFault, Code: event.CodeCheckNotRun,
		Message: fmt.Sprintf("`%s` could not run, because %s was not found", failed.Command, program),
		Fix:     fix + ", then run `pawl resume`; if the task should supply it, tell the builder with `pawl retry TASK --note TEXT`",
	}
}

// comesFromMachine is false for a path in the project that a builder could create.
func (p *Performer) comesFromMachine(ctx context.Context, d due, program string) bool {
	if !strings.Contains(program, "/") || filepath.IsAbs(program) {
		return true
	}
	name := path.Clean(program)
	_, inCheckout := os.Stat(filepath.Join(p.Repo.Root, name))
	_, inBase := fs.Stat(p.Repo.FS(ctx, d.change.Base.Tree), name)
	return inCheckout == nil && inBase != nil
}

package step

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"pawl/internal/detect"
	"pawl/internal/event"
	"pawl/internal/proc"
	"pawl/internal/sandbox"
	"pawl/internal/secret"
)

// lackOfWorkspace gives a fault if a task's failed check passes, on the same work, with an ignored file of the
// checkout or a withheld variable. No builder can supply those, and the rehearsal cannot try a check that needs
// the work. A person's note may ask the builder to do without.
func (p *Performer) lackOfWorkspace(ctx context.Context, d due, run event.CheckRun) error {
	brief := d.brief
	if brief == nil || p.Repo.Root == "" || len(brief.Notes) > 0 {
		return nil
	}
	failed := &setback{CheckRun: run, what: "`" + run.Command + "`", retry: listPart(d.list, needCheck)}
	if failed.timedOut() {
		return nil
	}
	at := d.change.Head
	files, err := p.fileDifferences(ctx, at)
	if err != nil {
		return err
	}
	suspects := slices.DeleteFunc(slices.Concat(files, p.variableDifferences(ctx, at, failed)), func(d difference) bool {
		return !p.isSuspect(d, failed, len(brief.Setbacks) > 0)
	})
	s := search{performer: p, at: at, part: failed.retry}
	if len(suspects) == 0 || !s.passes(ctx, suspects) {
		return ctx.Err() // a trial that cannot be made leaves the failure as it is
	}
	fault := p.causeOf(s.narrow(ctx, nil, suspects)).fault(failed, needNothing)
	fault.Fix += ", then run `pawl resume`; if the task should do without, tell the builder with " +
		"`pawl retry " + string(brief.ID) + " --note TEXT`"
	return p.redactFault(fault)
}

// isSuspect picks the differences that are worth a trial, which costs a set-up. Most failures are the builder's,
// so a setting that the failure does not name is tried only when a builder has failed before.
func (p *Performer) isSuspect(d difference, failed *setback, again bool) bool {
	switch {
	case d.kind == secretVariable:
		return again || failed.mentions(d.name)
	case d.kind != ignoredPath:
		return false
	case p.Pool.IsBuildOutput(d.name):
		// An old build could make wrong work pass, but such folders also hold tools.
		program := detect.MissingProgram(failed.Output)
		return program != "" && !strings.Contains(program, "/") && p.isOnPath(d.name, program)
	case secret.IsEnvFile(d.name) && (again || p.setsNamedVariable(d.name, failed)):
		return true
	}
	return failed.mentions(path.Base(d.name)) || again && !d.folder
}

// isOnPath reports whether the user's PATH finds a program at or under a path of the checkout.
func (p *Performer) isOnPath(name, program string) bool {
	found, err := proc.LookPath(program)
	return err == nil && sandbox.Within(sandbox.Resolve(found), sandbox.Resolve(filepath.Join(p.Repo.Root, name)))
}

// setsNamedVariable reports whether a .env file of the checkout sets a variable that the failure names.
func (p *Performer) setsNamedVariable(name string, failed *setback) bool {
	content, _ := os.ReadFile(filepath.Join(p.Repo.Root, name)) // what cannot be read or parsed sets nothing
	settings, _ := godotenv.UnmarshalBytes(content)
	for variable := range settings {
		if failed.mentions(variable) {
			return true
		}
	}
	return false
}

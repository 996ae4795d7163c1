package step

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"pawl/internal/core"
	"pawl/internal/detect"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/safe"
	"pawl/internal/sandbox"
)

var (
	timeoutNote = regexp.MustCompile(`\[(stopped|timed out) after [^\]]+\]$`)
	refusal     = regexp.MustCompile(`(?i)permission denied|operation not permitted|read-only file system|EACCES|EPERM`)
	// absolutePath also takes the character before the path.
	absolutePath = regexp.MustCompile(`(?:^|[\s'"‘(=])(/[^\s'"’:,)]+)`)
	// plainEntry needs no quotes in a YAML list.
	plainEntry = regexp.MustCompile(`^[\w./][\w./-]*$`)
)

// cause is why a part of a rehearsal failed. It is zero if none was found.
type cause struct {
	// difference says what the workspace lacks, and fix how to give it that.
	difference, fix string
	certainty       certainty
}

type certainty int

const (
	// unexplained is a failure that the checkout may well share.
	unexplained certainty = iota
	// sharedLack is something that the checkout lacks too: a program, or the time to finish.
	sharedLack
	// namedProgram is a sharedLack of the very program that a check starts.
	namedProgram
	// likely is a difference from the checkout that a user may choose to pass over.
	likely
	// plain is a fault of the set-up beyond doubt.
	plain
)

// stops reports whether the run must wait for the fix.
func (c cause) stops(r core.Rehearsal, need need) bool {
	if need == needSetup {
		return true
	}
	switch c.certainty {
	case plain:
		return true
	case likely:
		return !r.Yes
	case namedProgram:
		return need == needCheck
	case sharedLack:
		return need == needCheck && r.Required || need == needHook && !r.Yes
	case unexplained:
	}
	return false
}

func (c cause) fault(failed *partFailure, need need) *event.Fault {
	fault := &event.Fault{Class: event.SetupFault, Code: event.CodeSetupFailed, Fix: c.fix}
	if need == needCheck {
		fault.Code = event.CodeBaselineFailed
	}
	summary := failed.what + " fails in a workspace"
	if c.certainty == unexplained {
		summary += ", and pawl found nothing in your checkout that makes it pass"
		fault.Fix = "change `setup` in pawl.yaml to a command that works in a fresh clone " +
			"(`pawl config set setup 'COMMAND'`, or `pawl config set setup ''` for none)"
	} else {
		summary += ": " + c.difference
	}
	fault.Message = strings.TrimSpace(summary + "\n" + failed.Output)
	return fault
}

func (f *partFailure) timedOut() bool { return timeoutNote.MatchString(f.Output) }

// findCause first tries what the checkout has, and only then goes by what the failure printed.
func (p *Performer) findCause(ctx context.Context, at gitid.Rev, failed *partFailure) (cause, error) {
	if failed.timedOut() {
		limit := p.Config.Timeouts.Check
		return cause{
			difference: fmt.Sprintf("it did not end within %s", limit),
			fix:        fmt.Sprintf("if it needs longer, run `pawl config set timeouts.check %s`", 3*limit),
			certainty:  sharedLack,
		}, nil
	}
	lacking, err := p.findLacking(ctx, at, failed)
	if err != nil || len(lacking) > 0 {
		return p.causeOf(lacking), err
	}
	for _, find := range []func(*partFailure) cause{p.refusedPath, p.withheldVariable, absentProgram} {
		if found := find(failed); found.certainty != unexplained {
			return found, nil
		}
	}
	if failed.subjectFix != "" {
		return cause{difference: "it would reject each task's commit", fix: failed.subjectFix, certainty: likely}, nil
	}
	if failed.unseen {
		return cause{
			difference: "it gives the same answer whatever is committed, so no builder could satisfy it",
			fix:        "mend what it complains of (--yes leaves that to the builders)",
			certainty:  likely,
		}, nil
	}
	return cause{}, nil
}

// causeOf describes the differences that made a failed part pass, and how to give them to a workspace.
func (p *Performer) causeOf(lacking []difference) cause {
	found := cause{certainty: likely}
	var lacks, fixes []string
	if names := namesOf(lacking, ignoredPath); len(names) > 0 {
		lacks = append(lacks, strings.Join(names, ", ")+", which git ignores")
		home := p.Config.SettingsFolder
		copied, wanted := allRelativeTo(home, p.Config.Copy), allRelativeTo(home, patternsOf(names))
		fixes = append(fixes, extendSetting("copy", copied, wanted))
		found.certainty = plain
	}
	if names := namesOf(lacking, secretVariable); len(names) > 0 {
		lacks = append(lacks, strings.Join(names, ", ")+", which pawl withholds as secret")
		fixes = append(fixes, extendSetting("env.pass", p.Config.Env.Pass, names))
		found.certainty = plain
	}
	if names := slices.Concat(namesOf(lacking, newFile), namesOf(lacking, editedFile)); len(names) > 0 {
		lacks = append(lacks, "your uncommitted "+strings.Join(names, ", "))
		words := make([]string, len(names))
		for i, name := range names {
			words[i] = safe.Word(filepath.Join(p.toRoot(), name))
		}
		fixes = append(fixes, fmt.Sprintf("`git add -- %[1]s && git commit -- %[1]s`", strings.Join(words, " ")))
	}
	found.difference = "it passes only with " + strings.Join(lacks, ", and ")
	found.fix = "run " + strings.Join(fixes, " and ")
	if slices.ContainsFunc(namesOf(lacking, ignoredPath), p.Pool.IsBuildOutput) {
		found.fix = "have `setup` or the check build that, since a copy would hold your checkout's code; " +
			"if it is not built from this project, " + found.fix
	} else if slices.ContainsFunc(lacking, func(d difference) bool { return d.folder }) {
		found.fix += " (if a folder is built from the project's code, have `setup` build it instead)"
	}
	return found
}

// toRoot is the way from the folder that pawl was started in to the checkout's root.
func (p *Performer) toRoot() string {
	way, _ := filepath.Rel(filepath.Clean(p.Repo.Prefix), ".") // both start at the root
	return way
}

// extendSetting gives the command that adds entries to a list in pawl.yaml.
func extendSetting(key string, now, more []string) string {
	entries := slices.Concat(now, more)
	for i, entry := range entries {
		if !plainEntry.MatchString(entry) {
			entries[i] = strconv.Quote(entry)
		}
	}
	return fmt.Sprintf("`pawl config set %s %s`", key, safe.Word("["+strings.Join(entries, ", ")+"]"))
}

// withheldVariable finds a secret variable that the failure names. Its value is never tried.
func (p *Performer) withheldVariable(failed *partFailure) cause {
	names := slices.DeleteFunc(slices.Clone(p.Withheld), func(name string) bool { return !failed.mentions(name) })
	if len(names) == 0 {
		return cause{}
	}
	return cause{
		difference: "it names " + strings.Join(names, ", ") + ", which pawl withholds as secret",
		fix:        "run " + extendSetting("env.pass", p.Config.Env.Pass, names),
		certainty:  likely,
	}
}

// mentions reports whether the command or its output holds name as a word.
func (f *partFailure) mentions(name string) bool {
	word, err := regexp.Compile(`(^|\W)` + regexp.QuoteMeta(name) + `($|\W)`)
	return err == nil && word.MatchString(f.Command+"\n"+f.Output)
}

func absentProgram(failed *partFailure) cause {
	program := detect.MissingProgram(failed.Output)
	if program == "" {
		return cause{}
	}
	found := cause{
		difference: program + " was not found",
		fix:        "install " + safe.Word(program) + ", or activate the environment that has it",
		certainty:  sharedLack,
	}
	switch {
	case failed.retry.need == needCheck && filepath.IsLocal(program) && strings.Contains(program, "/"):
		return cause{} // a file of the project, which the plan may create
	case failed.retry.need == needCheck && detect.Names(failed.Command, program):
		found.certainty = namedProgram
	}
	return found
}

// refusedPath finds a place that the sandbox kept the command from, and that is open to the user.
func (p *Performer) refusedPath(failed *partFailure) cause {
	if !p.Config.Sandbox.Enabled {
		return cause{}
	}
	for line := range strings.Lines(failed.Output) {
		paths := absolutePath.FindAllStringSubmatch(line, -1)
		if len(paths) == 0 || !refusal.MatchString(line) {
			continue
		}
		refused := filepath.Clean(paths[len(paths)-1][1])
		grant, open := pathToGrant(refused, line)
		switch {
		case !open || sandbox.Exposes(refused, p.Pool.Writable()):
		case sandbox.Exposes(refused, []string{p.Repo.Root}):
			return cause{
				difference: "it reaches into your checkout for " + refused,
				fix:        "have it name that file by its path from the project's root",
				certainty:  likely,
			}
		default:
			return cause{
				difference: "the sandbox kept it from writing to " + refused,
				fix:        "run " + extendSetting("sandbox.writable", p.Config.Sandbox.Writable, []string{grant}),
				certainty:  plain,
			}
		}
	}
	return cause{}
}

// pathToGrant gives the entry of sandbox.writable that covers a refused path, and whether the user can write there.
func pathToGrant(refused, complaint string) (grant string, open bool) {
	grant, existing := refused, refused
	for unix.Access(existing, unix.F_OK) != nil && existing != "/" {
		grant, existing = existing, filepath.Dir(existing)
	}
	// An entry that does not exist is made as a folder, so a new file needs the folder that it goes in.
	makesFolder := strings.Contains(complaint, "mkdir") || strings.Contains(complaint, "directory")
	home, _ := os.UserHomeDir()
	if grant == refused && existing != home && !makesFolder {
		grant = existing
	}
	return grant, unix.Access(existing, unix.W_OK) == nil
}

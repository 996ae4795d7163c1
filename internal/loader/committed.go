package loader

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/phrase"
	"pawl/internal/proc"
	"pawl/internal/project"
	"pawl/internal/safe"
	"pawl/internal/step"
)

// UncommittedError is returned when the plan in the checkout is not the one that would run.
type UncommittedError struct {
	Files []string
	// Paths are what to commit: the files, or the plan's folder if they are many.
	Paths []string
}

const commitSubject = "Update the plan"

// Command is what commits the plan and nothing else, from any folder of the checkout.
func (e *UncommittedError) Command() string {
	var words []string
	for _, spec := range e.pathspecs() {
		words = append(words, safe.Word(spec))
	}
	paths := strings.Join(words, " ")
	return fmt.Sprintf("git add -- %s && git commit -m '%s' -- %s", paths, commitSubject, paths)
}

func (e *UncommittedError) pathspecs() []string {
	specs := make([]string, len(e.Paths))
	for i, path := range e.Paths {
		specs[i] = ":/" + path
	}
	return specs
}

func (e *UncommittedError) Error() string {
	return fmt.Sprintf("pawl runs the committed plan, and these changes are not committed: %s\nCommit them with:\n  %s",
		phrase.List(e.Files, 5), e.Command())
}

// Commit does what Command says, as the user.
func Commit(ctx context.Context, p *project.Project, e *UncommittedError) error {
	for _, command := range [][]string{{"add", "--"}, {"commit", "-m", commitSubject, "--"}} {
		exit, err := proc.Foreground(ctx,
			proc.Command{Args: slices.Concat([]string{"git"}, command, e.pathspecs()), Dir: p.Repo.Root})
		if err != nil {
			return err
		}
		if !exit.OK() {
			return project.Refuse("git did not commit the plan")
		}
	}
	return nil
}

// maxNamedFiles is how many of a plan's files a command names, before it names their folder instead.
const maxNamedFiles = 3

// CheckCommitted gives an *UncommittedError if any of the changed files is the plan's. loaded is nil if the plan could
// not be read.
func CheckCommitted(planPath string, loaded *Loaded, changed []string) error {
	files := []string{planPath, planPath + "/"}
	if loaded != nil {
		files = loaded.Files
	}
	ofPlan := slices.DeleteFunc(changed, func(name string) bool { return !step.InPlan(files, name) })
	outsideFolder := func(name string) bool { return !strings.HasPrefix(name, planPath+"/") }
	switch {
	case len(ofPlan) == 0:
		return nil
	case len(ofPlan) > maxNamedFiles && !slices.ContainsFunc(ofPlan, outsideFolder):
		return &UncommittedError{Files: ofPlan, Paths: []string{planPath}}
	}
	return &UncommittedError{Files: ofPlan, Paths: ofPlan}
}

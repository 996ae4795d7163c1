package session

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"pawl/internal/proc"
	"pawl/internal/safe"
	"pawl/internal/step"
	"pawl/internal/view"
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
	return fmt.Sprintf("pawl runs the committed plan, and these changes are not committed: %s\nCommit them with:\n  %s", view.List(e.Files, 5), e.Command())
}

// Commit does what Command says, as the user.
func (p *Project) Commit(ctx context.Context, e *UncommittedError) error {
	for _, command := range [][]string{{"add", "--"}, {"commit", "-m", commitSubject, "--"}} {
		exit, err := proc.Foreground(ctx, proc.Command{Args: slices.Concat([]string{"git"}, command, e.pathspecs()), Dir: p.Repo.Root})
		if err != nil {
			return err
		} else if !exit.OK() {
			return Refuse("git did not commit the plan")
		}
	}
	return nil
}

// checkCommitted refuses a plan with uncommitted changes. loaded may be nil.
func (s *Session) checkCommitted(o *opening, loaded *Loaded) error {
	dirty, err := o.dirty()
	if err != nil {
		return err
	}
	files := []string{o.path, o.path + "/"}
	if loaded != nil {
		files = loaded.Files
	}
	ofPlan := slices.DeleteFunc(slices.Clone(dirty), func(name string) bool { return s.IsSettings(name) || !step.InPlan(files, name) })
	switch {
	case len(ofPlan) == 0:
		return nil
	case len(ofPlan) > 3 && !slices.ContainsFunc(ofPlan, func(name string) bool { return !strings.HasPrefix(name, o.path+"/") }):
		return &UncommittedError{Files: ofPlan, Paths: []string{o.path}}
	}
	return &UncommittedError{Files: ofPlan, Paths: ofPlan}
}

// explainMissing names the cause when a plan is in the checkout and yet in no commit.
func (s *Session) explainMissing(ctx context.Context, path string, loadErr error) error {
	_, inCommit := fs.Stat(s.Repo.FS(ctx, s.at.rev.Tree), path)
	if _, inCheckout := fs.Stat(s.Checkout(), path); inCommit != nil && inCheckout == nil && !s.IsSettings(path) {
		return Refuse("%s is not in the current commit: it is empty, a link, or ignored by git (`git add -f %s` overrides that)", path, safe.Word(path))
	}
	return loadErr
}

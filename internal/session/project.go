// Package session takes a run from a command to the engine and back: it finds
// the plan and the run, squares the ledger with git, proves the set-up, and
// serves the commands that act on a run.
package session

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"pawl/internal/config"
	"pawl/internal/git"
	"pawl/internal/ledger"
	"pawl/internal/plan"
	"pawl/internal/step"
)

// Refusal is a request that pawl turned down with nothing spent.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return r.Message }

// Refuse gives a *Refusal.
func Refuse(format string, args ...any) error { return &Refusal{Message: fmt.Sprintf(format, args...)} }

// Project is the repository that pawl was started in, or one folder of it.
type Project struct {
	config.Place
	Repo  *git.Repo
	Store ledger.Store
	// Fleet is nil in a build that cannot send steps to other machines.
	Fleet Fleet

	config func() (*config.Config, plan.Problems)
	// checkSlots are shared by the runs of a series. Ask for them once the settings have been read.
	checkSlots func() *step.CheckSlots
}

// OpenProject finds the project that holds dir.
func OpenProject(ctx context.Context, dir string) (*Project, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, Refuse("%v", err)
	}
	if repo.Root == "" {
		repo.Close()
		return nil, Refuse("%s is not in a checkout; run pawl from a folder of your project", dir)
	}
	p := &Project{Repo: repo, Store: ledger.In(repo.Dir)}
	return p.in(p.findFolder(repo.Prefix, "")), nil
}

// Close ends the project's git processes.
func (p *Project) Close() { p.Repo.Close() }

// Config gives pawl.yaml as it was when first asked for. The error is a plan.Problems.
func (p *Project) Config() (*config.Config, error) {
	cfg, problems := p.config()
	if cfg == nil {
		return nil, problems
	}
	return cfg, nil
}

// Checkout is the user's files from the repository's root, committed or not.
func (p *Project) Checkout() fs.FS { return os.DirFS(p.Repo.Root) }

// FromRoot turns a path that the user typed into one from the repository's root.
func (p *Project) FromRoot(typed string) string {
	if !filepath.IsAbs(typed) {
		return path.Join(p.Repo.Prefix, filepath.ToSlash(typed))
	}
	if real, err := filepath.EvalSymlinks(typed); err == nil {
		typed = real
	}
	if inside, err := filepath.Rel(p.Repo.Root, typed); err == nil && !strings.HasPrefix(inside, "..") {
		return filepath.ToSlash(inside)
	}
	return typed
}

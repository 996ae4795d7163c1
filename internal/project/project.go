// Package project is the repository that pawl was started in, or one folder of it, with its settings.
package project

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
	// OwnRunsOnly is set for a folder with its own settings or plan. It takes another folder's run only by its id.
	OwnRunsOnly bool

	config func() (*config.Config, plan.Problems)
	// checkSlots are shared by the runs of a series. Ask for them once the settings have been read.
	checkSlots func() *step.CheckSlots
}

// Open finds the project that holds dir.
func Open(ctx context.Context, dir string) (*Project, error) {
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

// ConfigProblems gives what is wrong with pawl.yaml, warnings included.
func (p *Project) ConfigProblems() plan.Problems {
	_, problems := p.config()
	return problems
}

// CheckSlots limits the checks of all the runs that this process drives. The settings must be valid.
func (p *Project) CheckSlots() *step.CheckSlots { return p.checkSlots() }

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

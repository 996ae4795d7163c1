// Package pull takes a run's branch through a pull request. The branch is an
// ordinary run's: this package pushes what has landed, and turns what comes
// back into tasks for that run.
package pull

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"pawl/internal/config"
	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/forge"
	"pawl/internal/forge/github"
	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/proc"
	"pawl/internal/project"
	"pawl/internal/redact"
	"pawl/internal/secret"
)

// Clock is the time, and the way to let it pass.
type Clock interface {
	Now() time.Time
	Sleep(ctx context.Context, d time.Duration) error
}

// Remote is the repository that pull requests go to, proven to work.
type Remote struct {
	// Base is the branch that they go into.
	Base gitid.Branch
	// Body words a run for its pull request.
	Body  func(*core.State) string
	Clock Clock

	project  *project.Project
	settings config.PullRequests
	forge    *forge.Login
	upstream *git.Upstream
	redactor *redact.Redactor
}

// Connect proves the remote, the token and the base. from is the branch that the run starts from.
func Connect(ctx context.Context, p *project.Project, from gitid.Branch) (*Remote, error) {
	cfg, err := p.Config()
	if err != nil {
		return nil, err
	}
	r := &Remote{
		Base: cmp.Or(cfg.PullRequests.Base, from), Clock: wallClock{}, project: p, settings: cfg.PullRequests,
		upstream: &git.Upstream{Repo: p.Repo, Name: cfg.PullRequests.Remote},
	}
	if !git.ValidBranch(string(r.Base)) {
		return nil, project.Refuse("--pr needs a base branch, and %q is none; switch to one, or set pull_requests.base in %s", r.Base, config.FileName)
	}
	if err := r.logIn(ctx, cfg); err != nil {
		return nil, err
	}
	if err := r.prove(ctx); err != nil {
		return nil, r.forPerson(err)
	}
	return r, nil
}

// forPerson makes a fault one that the run waits with, even if it might have passed.
func (r *Remote) forPerson(err error) error {
	if fault, ok := errors.AsType[*event.Fault](err); ok {
		return &event.Fault{Class: event.SetupFault, Code: fault.Code, Message: r.redactor.String(fault.Message), Fix: fault.Fix}
	}
	return err
}

func (r *Remote) logIn(ctx context.Context, cfg *config.Config) error {
	written, expanded, err := r.upstream.URL(ctx)
	if err != nil {
		return project.Refuse("--pr needs the git remote %q; add it, or set pull_requests.remote in %s", r.upstream.Name, config.FileName)
	}
	r.forge, err = github.Open(ctx, forge.Remote{Written: written, Expanded: expanded})
	if _, isFault := errors.AsType[*event.Fault](err); isFault {
		return err
	} else if err != nil {
		return project.Refuse("the remote %s: %v", r.upstream.Name, err)
	}
	return r.keepFromAgents(cfg, r.forge.Token)
}

// keepFromAgents refuses settings that would hand over the token by which pawl merges.
func (r *Remote) keepFromAgents(cfg *config.Config, token string) error {
	seen, _ := proc.Environment(os.Environ(), cfg.Env.Pass)
	r.redactor = redact.New(secret.InEnvironment(os.Environ()))
	for _, name := range cfg.AgentNames() {
		seen = append(seen, cfg.AgentSpec(name, r.project.Repo.Root).Env...)
	}
	for _, variable := range seen {
		if name, value, _ := strings.Cut(variable, "="); value == token {
			return project.Refuse("agents would see pawl's GitHub token in %s; take that out of env.pass and agents' env, unset it, or give it another token", name)
		}
	}
	return nil
}

func (r *Remote) prove(ctx context.Context) error {
	methods, err := r.forge.Methods(ctx)
	switch {
	case err != nil:
		return err
	case r.settings.Method == config.MergeAuto && len(methods) > 0:
		r.settings.Method = methods[0]
	case !slices.Contains(methods, r.settings.Method):
		return project.Refuse("pull_requests.method: the repository does not allow %s; it allows %v", r.settings.Method, methods)
	}
	if tip, err := r.forge.Tip(ctx, r.Base); err != nil {
		return err
	} else if tip == "" {
		return project.Refuse("%s has no branch %s to merge into; push it, or set pull_requests.base in %s", r.upstream.Name, r.Base, config.FileName)
	}
	base, err := r.fetch(ctx, r.Base)
	if err != nil {
		return err
	}
	if err := r.proveReads(ctx, base.Commit); err != nil {
		return err
	}
	return pushRefused(r.upstream.ProbePush(ctx, base.Commit), "see that `git push` works without a prompt")
}

// proveReads tries on the base what will be read of the pull request, since a token may be allowed only some of it.
func (r *Remote) proveReads(ctx context.Context, base gitid.Commit) error {
	if _, err := r.forge.Checks(ctx, base); err != nil {
		return err
	}
	if _, err := r.forge.Required(ctx, r.Base); err != nil {
		return err
	}
	_, err := r.forge.Pulls(ctx, r.Base)
	return err
}

func (r *Remote) fetch(ctx context.Context, branch gitid.Branch) (gitid.Rev, error) {
	rev, err := r.upstream.Fetch(ctx, branch)
	if err != nil {
		return rev, &event.Fault{
			Class: event.ProviderFault, Code: r.forge.Unavailable, Message: err.Error(),
			Fix: "see that `git fetch` works without a prompt, then run pawl again",
		}
	}
	return rev, nil
}

func pushRefused(err error, fix string) error {
	if err == nil {
		return nil
	}
	return &event.Fault{Class: event.SetupFault, Code: event.CodePushRefused, Message: err.Error(), Fix: fix + ", then run pawl again"}
}

type wallClock struct{}

func (wallClock) Now() time.Time { return time.Now().Round(0) }

func (wallClock) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

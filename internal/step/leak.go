package step

import (
	"context"
	"slices"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/git"
	"pawl/internal/gitid"
)

// Leaks lists the secrets that one tree adds to another, in files of any size and kind, and in their names.
func (s Secrets) Leaks(ctx context.Context, from, to gitid.Tree) ([]event.Leak, error) {
	changes, err := s.repo.Diff(ctx, from, to)
	if err != nil {
		return nil, err
	}
	var leaks []event.Leak
	for _, change := range changes {
		found, err := s.leaksOf(ctx, change)
		if err != nil {
			return nil, err
		}
		leaks = append(leaks, found...)
	}
	return leaks, nil
}

func (s Secrets) leaksOf(ctx context.Context, change git.Change) ([]event.Leak, error) {
	var leaks []event.Leak
	path := s.Redactor.String(change.Path)
	if change.Old.IsZero() {
		for _, name := range s.unwanted.NamesIn(change.Path) {
			leaks = append(leaks, event.Leak{Path: path, Name: name, InPath: true})
		}
	}
	after, err := s.namesIn(ctx, change.New)
	if err != nil || len(after) == 0 {
		return leaks, err
	}
	before, err := s.namesIn(ctx, change.Old)
	for _, name := range after {
		if !slices.Contains(before, name) {
			leaks = append(leaks, event.Leak{Path: path, Name: name})
		}
	}
	return leaks, err
}

func (s Secrets) namesIn(ctx context.Context, entry git.Entry) ([]string, error) {
	if !isFile(entry) {
		return nil, nil
	}
	finder := s.unwanted.Finder()
	_, err := s.repo.CopyBlob(ctx, finder, entry.ID)
	return finder.Names(), err
}

// noteLeaks notes the secrets in a builder's own edits. An edit of the spec that holds one is not proposed.
func (p *Performer) noteLeaks(ctx context.Context, job *Job, out *core.BuildOutput) error {
	proposed, err := p.Leaks(ctx, out.SpecProposal.Base.Tree, out.SpecProposal.Head.Tree)
	if err != nil {
		return err
	}
	if len(proposed) > 0 {
		out.SpecProposal = event.Change{}
	}
	own, err := p.Leaks(ctx, job.Brief.Guard, out.Work.Head.Tree)
	out.Leaks = firstLeaks(slices.Concat(own, proposed))
	return err
}

// stopAtLeak drops the gate's commits from the first one that adds a secret.
// If that is the batch's first, the result says where the secret is.
func (p *Performer) stopAtLeak(ctx context.Context, job *gateJob, out *core.GateOutput) error {
	tip := job.At
	for i, landing := range out.Landings {
		leaks, err := p.leaksAtGate(ctx, &job.Entries[i], tip, landing.Rev)
		if err != nil {
			return err
		}
		if i == 0 {
			out.Leaks = leaks
		}
		if len(leaks) > 0 {
			out.Landings = out.Landings[:i]
			break
		}
		tip = landing.Rev
	}
	return nil
}

// leaksAtGate lists the secrets that a task's commit adds to the tip, whoever
// wrote them. What a merge takes from the user's own commits is theirs.
func (p *Performer) leaksAtGate(ctx context.Context, entry *core.Entry, tip, made gitid.Rev) ([]event.Leak, error) {
	leaks, err := p.Leaks(ctx, tip.Tree, made.Tree)
	if err != nil || len(leaks) == 0 || entry.Parent == "" {
		return firstLeaks(leaks), err
	}
	merged, _, err := p.Repo.Resolve(ctx, string(entry.Parent))
	if err != nil {
		return nil, err
	}
	added, err := p.Leaks(ctx, merged.Tree, made.Tree)
	leaks = slices.DeleteFunc(leaks, func(leak event.Leak) bool { return !slices.Contains(added, leak) })
	return firstLeaks(leaks), err
}

func firstLeaks(leaks []event.Leak) []event.Leak { return leaks[:min(len(leaks), maxListed)] }

// Scrubbed gives work in a form that may leave this machine. That is work itself,
// unless it or a commit under it adds a secret to the tree since. Then it is one
// new commit on parent, with event.RemovedSecret in place of each secret.
func (s Secrets) Scrubbed(
	ctx context.Context, work gitid.Rev, since gitid.Tree, parent gitid.Commit,
) (gitid.Rev, error) {
	commits, err := s.repo.Since(ctx, parent, work.Commit)
	if err != nil {
		return work, err
	}
	for _, commit := range commits {
		leaking, err := s.commitLeaks(ctx, since, commit)
		if err != nil {
			return work, err
		}
		if !leaking {
			continue
		}
		tree, err := s.scrubTree(ctx, since, work.Tree)
		if err != nil {
			return work, err
		}
		return s.repo.Commit(tree, "Work without its secrets", parent)
	}
	return work, nil
}

func (s Secrets) commitLeaks(ctx context.Context, since gitid.Tree, commit gitid.Commit) (bool, error) {
	rev, _, err := s.repo.Resolve(ctx, string(commit))
	if err != nil {
		return false, err
	}
	message, err := s.repo.Message(ctx, commit)
	if err != nil {
		return false, err
	}
	leaks, err := s.Leaks(ctx, since, rev.Tree)
	return s.uncommitted.String(message) != message || slices.ContainsFunc(leaks, hasValue), err
}

// hasValue is false where only the placeholder remains.
func hasValue(leak event.Leak) bool { return leak.Name != "" }

func (s Secrets) scrubTree(ctx context.Context, since, tree gitid.Tree) (gitid.Tree, error) {
	changes, err := s.repo.Diff(ctx, since, tree)
	if err != nil {
		return "", err
	}
	moves, contents := map[string]git.Entry{}, map[string][]byte{}
	for _, change := range changes {
		leaks, err := s.leaksOf(ctx, change)
		if err != nil {
			return "", err
		}
		if !slices.ContainsFunc(leaks, hasValue) {
			continue
		}
		path := s.uncommitted.Replace(change.Path, event.RemovedSecret)
		if path != change.Path {
			moves[change.Path], moves[path] = git.Entry{}, change.New
		}
		if !isFile(change.New) {
			continue
		}
		content, err := s.repo.ReadBlob(ctx, change.New.ID)
		if err != nil {
			return "", err
		}
		contents[path] = []byte(s.uncommitted.Replace(string(content), event.RemovedSecret))
	}
	if tree, err = s.repo.Put(ctx, tree, moves); err != nil {
		return "", err
	}
	return s.repo.WriteFiles(ctx, tree, contents)
}

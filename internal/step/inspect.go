package step

import (
	"context"
	"slices"

	"pawl/internal/core"
	"pawl/internal/detect"
	"pawl/internal/event"
	"pawl/internal/git"
)

// maxInspectedBytes bounds the size of a file that is read to be judged.
const maxInspectedBytes = 4 << 20

// inspect notes what a build changed: the files for its receipt, conflict
// markers that remain, secrets, and what a reviewer should look at.
func (p *Performer) inspect(ctx context.Context, job *Job, result *event.Result, out *core.BuildOutput) error {
	changes, err := p.Repo.Diff(ctx, out.Work.Base.Tree, out.Work.Head.Tree)
	if err != nil {
		return err
	}
	checks := slices.Concat(job.Brief.Own, job.Brief.Others)
	announced := len(result.Artifacts)
	var relevant []detect.File
	for _, change := range changes {
		if len(out.Changed) < maxListed {
			out.Changed = append(out.Changed, change.Path)
		}
		artifact, err := p.artifact(ctx, change)
		if err != nil {
			return err
		}
		samePath := func(a event.Artifact) bool { return a.Path == change.Path }
		if artifact.SHA256 != "" && !slices.ContainsFunc(result.Artifacts[:announced], samePath) {
			result.Artifacts = append(result.Artifacts, artifact)
		}
		conflicted := slices.Contains(job.Brief.Conflicts, change.Path)
		judged := job.Brief.Origin != event.FromMerge && detect.Relevant(change.Path, checks)
		if !conflicted && (!judged || artifact.Size > maxInspectedBytes) {
			continue
		}
		file, err := p.readChange(ctx, change)
		if err != nil {
			return err
		}
		if conflicted && detect.HasConflictMarkers(file.After) && !detect.HasConflictMarkers(file.Before) {
			out.Conflicts = append(out.Conflicts, change.Path)
		}
		if judged {
			relevant = append(relevant, file)
		}
	}
	if slices.ContainsFunc(changes, func(c git.Change) bool { return isAside(c.Path) && !c.New.IsZero() }) {
		out.Conflicts = append(out.Conflicts, asideFolder)
	}
	remarks := detect.Diff(relevant, checks)
	out.Remarks = remarks[:min(len(remarks), maxListed)]
	return p.noteLeaks(ctx, job, out)
}

func (p *Performer) artifact(ctx context.Context, change git.Change) (event.Artifact, error) {
	if !isFile(change.New) {
		return event.Artifact{}, nil
	}
	sum, size, err := p.Repo.HashBlob(ctx, change.New.ID)
	return event.Artifact{Path: change.Path, SHA256: "sha256:" + sum, Size: size}, err
}

func isFile(entry git.Entry) bool {
	return !entry.IsZero() && entry.Mode != git.ModeSubmodule && entry.Mode != git.ModeDir
}

func (p *Performer) readChange(ctx context.Context, change git.Change) (file detect.File, err error) {
	file.Path = change.Path
	if isFile(change.Old) {
		file.Before, err = p.Repo.ReadBlob(ctx, change.Old.ID)
	}
	if err == nil && isFile(change.New) {
		file.After, err = p.Repo.ReadBlob(ctx, change.New.ID)
	}
	return file, err
}

package workspace

import (
	"context"
	"strings"

	"pawl/internal/gitid"
)

// noRunBranch is the branch of a workspace that serves no run.
const noRunBranch gitid.Branch = "work"

// SetBranch gives the name of the branch that workspaces are on from their next checkout.
func (p *Pool) SetBranch(branch gitid.Branch) {
	if branch != "" {
		p.branch.Store(&branch)
	}
}

func (p *Pool) currentBranch() gitid.Ref {
	if branch := p.branch.Load(); branch != nil {
		return branch.Ref()
	}
	return noRunBranch.Ref()
}

// userRefs gives the user's tags, branches and remote-tracking refs as files for a workspace's .git.
// Nearly all go in one file, since there may be thousands.
func (p *Pool) userRefs(ctx context.Context, own gitid.Ref) (map[string]string, error) {
	listed, err := p.repo.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(symref)",
		"refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	var packed strings.Builder
	for line := range strings.Lines(listed) {
		id, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		name, target, _ := strings.Cut(rest, " ")
		switch {
		case overlap(name, string(own)):
		case target != "":
			files[name] = "ref: " + target + "\n"
		default:
			packed.WriteString(id + " " + name + "\n")
		}
	}
	files["packed-refs"] = packed.String()
	return files, nil
}

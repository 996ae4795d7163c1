package git

import (
	"context"
	"fmt"
	"strings"

	"pawl/internal/gitid"
)

// FilePatch is the unified diff of one file. OldPath differs from Path if the file moved.
type FilePatch struct {
	Path, OldPath string
	Text          string
}

// FilePatches gives the diff between two trees, file by file. Every file is
// taken for text, whatever its attributes say.
func (r *Repo) FilePatches(ctx context.Context, from, to gitid.Tree) ([]FilePatch, error) {
	out, err := r.Exec(ctx, Call{Args: []string{
		"diff-tree", "-r", "-z", "--raw", "--patch", "--text", "--find-renames", "--ignore-submodules=none",
		"--no-ext-diff", "--no-textconv", "--no-color", string(from), string(to), "--",
	}})
	if err != nil {
		return nil, err
	}
	listing, text, _ := strings.Cut(out.Stdout, "\x00\x00")
	patches, texts := parseListing(listing), splitPatch(text)
	if len(patches) != len(texts) {
		return nil, fmt.Errorf("git diff-tree listed %d files and printed %d", len(patches), len(texts))
	}
	for i := range patches {
		patches[i].Text = texts[i]
	}
	return patches, nil
}

// parseListing reads the raw format: fields that end in a status, each followed by a path, or by two for a rename.
func parseListing(listing string) []FilePatch {
	var patches []FilePatch
	for fields := strings.Split(listing, "\x00"); len(fields) >= 2; {
		last := 1
		if strings.Contains(fields[0], " R") {
			last = 2
		}
		patches = append(patches, FilePatch{OldPath: fields[1], Path: fields[last]})
		fields = fields[last+1:]
	}
	return patches
}

// splitPatch cuts a diff at each file's header. A file that became a link has the same header twice.
func splitPatch(patch string) []string {
	var texts []string
	var header string
	start, at := 0, 0
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "diff --git ") && line != header {
			if at > 0 {
				texts = append(texts, patch[start:at])
			}
			header, start = line, at
		}
		at += len(line)
	}
	if at > 0 {
		texts = append(texts, patch[start:])
	}
	return texts
}

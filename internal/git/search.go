package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/gitid"
)

// Holds reports which of the texts occur in a tree, in a file or in a path. Each text is one line.
func (r *Repo) Holds(ctx context.Context, tree gitid.Tree, texts []string) (map[string]bool, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	// The texts go in by the standard input, since other users can read a command's arguments.
	matches, err := r.Exec(ctx, Call{Stdin: strings.Join(texts, "\n") + "\n", Args: []string{
		"grep", "--fixed-strings", "--text", "--only-matching", "-h", "--no-line-number", "--no-column",
		"--no-color", "--no-recurse-submodules", "-f", "-", string(tree), "--",
	}})
	if err != nil && !answeredNo(err) {
		return nil, err
	}
	paths, err := r.Run(ctx, "ls-tree", "-r", "-z", "--name-only", string(tree))
	if err != nil {
		return nil, err
	}
	held := map[string]bool{}
	for _, text := range texts {
		held[text] = strings.Contains(matches.Stdout, text) || strings.Contains(paths, text)
	}
	return held, nil
}

// Untracked lists what the checkout holds beside its tracked files, ignored or
// not. A folder without any tracked file is one entry, which ends in a slash.
func (r *Repo) Untracked(ctx context.Context) ([]string, error) {
	out, err := r.Exec(ctx, Call{Args: []string{"ls-files", "-z", "--others", "--directory"}})
	return out.Fields(), err
}

// Attributes maps the name of a git attribute to "set", "unset", "unspecified" or its value.
type Attributes map[string]string

// AttributesIn gives the named attributes of each path, by the .gitattributes files of a tree.
func (r *Repo) AttributesIn(
	ctx context.Context, tree gitid.Tree, paths, names []string,
) (map[string]Attributes, error) {
	scratch, err := os.MkdirTemp("", "pawl-attributes-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	// An index stands in for check-attr's --source, which needs git 2.40.
	call := Call{
		Args:   []string{"read-tree", "--no-sparse-checkout", "--no-recurse-submodules", string(tree)},
		Env:    []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")},
		Config: []string{"core.splitIndex=false", "core.sparseCheckout=false"},
	}
	if _, err := r.Exec(ctx, call); err != nil {
		return nil, err
	}
	call.Args = slices.Concat([]string{"check-attr", "--cached", "--stdin", "-z"}, names)
	call.Stdin = strings.Join(paths, "\x00")
	out, err := r.Exec(ctx, call)
	if err != nil {
		return nil, err
	}
	found := map[string]Attributes{}
	for fields := strings.Split(out.Stdout, "\x00"); len(fields) >= 3; fields = fields[3:] {
		path, name, value := fields[0], fields[1], fields[2]
		if found[path] == nil {
			found[path] = Attributes{}
		}
		found[path][name] = value
	}
	return found, nil
}

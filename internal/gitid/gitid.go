// Package gitid names git's objects and refs, so that pure packages can speak
// of them without running git.
package gitid

// Commit is the full id of a commit.
type Commit string

// Tree is the full id of a tree.
type Tree string

// Blob is the full id of a file's content.
type Blob string

// Ref is a full ref name, such as refs/heads/main.
type Ref string

// Branch is a branch name without refs/heads/.
type Branch string

// Rev is a commit together with its tree.
type Rev struct {
	Commit Commit `json:"commit"`
	Tree   Tree   `json:"tree"`
}

const shortLength = 12

// Short abbreviates the id for people.
func (c Commit) Short() string { return string(c[:min(len(c), shortLength)]) }

// Snapshot is the name by which agents and receipts know this tree.
func (t Tree) Snapshot() string { return "snap-" + string(t[:min(len(t), shortLength)]) }

// Ref is the branch's full name.
func (b Branch) Ref() Ref { return Ref("refs/heads/" + b) }

// IsZero reports whether r names no commit.
func (r Rev) IsZero() bool { return r.Commit == "" }

package workspace

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/git"
	"pawl/internal/gitid"
)

// A byproduct is what running the tests leaves in a project that has no ignore rule for it. A person leaves it out
// of a commit by hand. Only what is certainly compiled counts, since any other new file may be the work itself.

// byproductRule stands where an ignore rule would, when a builder is told why a file does not land.
const byproductRule = "pawl's rule for compiled files"

var (
	// machineCodeStarts are the first bytes of ELF files, and of thin and universal Mach-O files.
	machineCodeStarts = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}
	// binaryHomes are the folders in which projects commit compiled files on purpose.
	binaryHomes = []string{"*fixture*", "testdata", "vendor", "third[_-]party", "prebuil*", "node_modules"}
)

// byproducts lists the new compiled files among the changes, but for those that the agent staged or only moved.
func (w *Workspace) byproducts(ctx context.Context, changes []git.Change) ([]string, error) {
	existed := map[gitid.Blob]bool{}
	for _, c := range changes {
		existed[c.Old.ID] = true
	}
	var compiled []string
	for _, c := range changes {
		if c.Old.IsZero() && !existed[c.New.ID] && !hasPart(path.Dir(c.Path), binaryHomes) && w.isCompiled(c) {
			compiled = append(compiled, c.Path)
		}
	}
	if len(compiled) == 0 {
		return nil, nil
	}
	listed, _ := w.agentView().git(ctx, "ls-files", "-z") // nothing is staged in an index that is ruined
	return missingFrom(listed.Fields(), compiled), ctx.Err()
}

// isCompiled reports whether a change adds a program, an object file or Python's cached bytecode.
func (w *Workspace) isCompiled(c git.Change) bool {
	if path.Base(path.Dir(c.Path)) == "__pycache__" {
		return true
	}
	isObject := c.New.Mode == git.ModeFile && path.Ext(c.Path) == ".o"
	if !isObject && c.New.Mode != git.ModeExecutable {
		return false
	}
	start, _ := readStart(filepath.Join(w.Dir, c.Path)) // what cannot be read is kept
	startsWith := func(magic string) bool { return strings.HasPrefix(string(start), magic) }
	return slices.ContainsFunc(machineCodeStarts, startsWith)
}

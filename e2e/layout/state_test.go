package layout_test

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

const corePackage = "pawl/internal/core"

// compiled is a package as go list describes it.
type compiled struct {
	ImportPath, Dir, Export string
	GoFiles, Deps           []string
}

func compile() map[string]compiled {
	list := exec.Command("go", "list", "-export", "-deps", "-json=ImportPath,Dir,Export,GoFiles,Deps", "./cmd/...")
	list.Dir = harness.Root()
	packages := map[string]compiled{}
	for stream := json.NewDecoder(bytes.NewReader(must.Get(list.Output()))); stream.More(); {
		var pkg compiled
		must.Do(stream.Decode(&pkg))
		packages[pkg.ImportPath] = pkg
	}
	return packages
}

// inState reports whether an expression names a part of a core.State or of a core.Task.
func inState(info *types.Info, target ast.Expr) bool {
	switch target := target.(type) {
	case *ast.IndexExpr:
		return inState(info, target.X)
	case *ast.SelectorExpr:
		field := info.Selections[target]
		if field == nil {
			return false
		}
		// The field may be promoted through several embedded ones.
		holder := field.Recv()
		for _, index := range field.Index() {
			if pointer, ok := holder.(*types.Pointer); ok {
				holder = pointer.Elem()
			}
			if name := holder.String(); name == corePackage+".State" || name == corePackage+".Task" {
				return true
			}
			holder = holder.Underlying().(*types.Struct).Field(index).Type()
		}
		return inState(info, target.X)
	}
	return false
}

func TestOnlyTheCoreAssignsToARunsState(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the program")
	}
	packages, positions := compile(), token.NewFileSet()
	checker := types.Config{Importer: importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(packages[path].Export)
	})}
	for path, pkg := range packages {
		if !slices.Contains(pkg.Deps, corePackage) || !strings.HasPrefix(path, "pawl/") {
			continue
		}
		var files []*ast.File
		for _, name := range pkg.GoFiles {
			files = append(files, must.Get(parser.ParseFile(positions, filepath.Join(pkg.Dir, name), nil, 0)))
		}
		info := &types.Info{Selections: map[*ast.SelectorExpr]*types.Selection{}}
		must.Get(checker.Check(path, positions, files, info))
		for _, file := range files {
			for node := range ast.Preorder(file) {
				var targets []ast.Expr
				switch node := node.(type) {
				case *ast.AssignStmt:
					targets = node.Lhs
				case *ast.IncDecStmt:
					targets = []ast.Expr{node.X}
				}
				if slices.ContainsFunc(targets, func(target ast.Expr) bool { return inState(info, target) }) {
					t.Errorf("%s assigns to a run's state; record a fact instead", positions.Position(node.Pos()))
				}
			}
		}
	}
}

package layout_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

// impurePackages may not be imported by a pure one, and neither may any below them.
var impurePackages = []string{
	"os", "net/http", "syscall", "math/rand", "crypto/rand", "hash/maphash", "golang.org/x/sync",
}

// clockFunctions are those of package time that read the clock or wait for it.
var clockFunctions = []string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTicker", "NewTimer"}

// impurities lists where a file does I/O, reads the clock, starts a goroutine or draws on randomness.
// source is the file's text, or nil to read it.
func impurities(name string, source any) []string {
	files := token.NewFileSet()
	var found []string
	note := func(at ast.Node, what string) {
		found = append(found, fmt.Sprintf("%s: %s", files.Position(at.Pos()), what))
	}
	timeName := "time"
	ast.Inspect(must.Get(parser.ParseFile(files, name, source, parser.SkipObjectResolution)), func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ImportSpec:
			imported := must.Get(strconv.Unquote(node.Path.Value))
			covers := func(impure string) bool { return strings.HasPrefix(imported+"/", impure+"/") }
			if imported == "net" || slices.ContainsFunc(impurePackages, covers) {
				note(node, "imports "+imported)
			}
			if imported == "time" && node.Name != nil {
				timeName = node.Name.Name
			}
		case *ast.GoStmt:
			note(node, "starts a goroutine")
		case *ast.SelectorExpr:
			pkg, ok := node.X.(*ast.Ident)
			if ok && pkg.Name == timeName && slices.Contains(clockFunctions, node.Sel.Name) {
				note(node, "uses time."+node.Sel.Name)
			}
			if ok && pkg.Name == "sync" && node.Sel.Name == "WaitGroup" {
				note(node, "starts goroutines")
			}
		}
		return true
	})
	return found
}

func TestPurePackagesArePure(t *testing.T) {
	table, firstPure := rows(t)
	isPure := func(pkg string) bool {
		for ; pkg != "."; pkg = path.Dir(pkg) {
			if row, listed := table[pkg]; listed {
				return row >= firstPure
			}
		}
		return false
	}
	if !isPure("core") {
		t.Fatal("the table does not list core as pure")
	}
	root := filepath.Join(harness.Root(), "internal")
	must.Do(filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
		isCode := strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
		if isCode && isPure(must.Get(filepath.Rel(root, filepath.Dir(name)))) {
			for _, impurity := range impurities(name, nil) {
				t.Errorf("%s, in a pure package", impurity)
			}
		}
		return err
	}))
}

func TestImpureCodeIsNoticed(t *testing.T) {
	for source, want := range map[string]int{
		`import "time"; var _ = time.Now()`:                      1,
		`import "time"; var _ = time.Since`:                      1,
		`import clock "time"; var _ = clock.Now()`:               1,
		`func f() { go f() }`:                                    1,
		`import "sync"; var _ sync.WaitGroup`:                    1,
		`import "math/rand"`:                                     1,
		`import "math/rand/v2"`:                                  1,
		`import "time"; var _ = time.Unix(0, 0).After(deadline)`: 0,
	} {
		if got := impurities("x.go", "package x; "+source); len(got) != want {
			t.Errorf("%s: got %q", source, got)
		}
	}
}

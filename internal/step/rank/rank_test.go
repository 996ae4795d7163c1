package rank

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pawl/internal/agent"
	"pawl/internal/testkit/must"
)

func repository(t testing.TB, files map[string]string) (root string, tracked []string) {
	root = t.TempDir()
	for name, content := range files {
		must.Succeed(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must.Succeed(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
	return root, slices.Collect(maps.Keys(files))
}

func paths(found agent.Discovery) (names []string) {
	for _, candidate := range found.Candidates {
		names = append(names, candidate.Path)
	}
	return names
}

func TestOrder(t *testing.T) {
	want := []string{
		"vendor/x/My notes.txt", "specs/billing-plan.md", "docs/invoices.rst", "docs/c.md", "docs/a.md", "docs/b.md",
		"README.md", "src/deep/x.md", "requirements.txt",
	}
	files := map[string]string{"main.go": "", ".github/plan.md": "", "docs/.plan.md": ""}
	for _, name := range want {
		files[name] = ""
	}
	files["docs/c.md"] = "\ufeff# Goals\r\n```\r\n# billing\r\n```\r\n"
	files["docs/invoices.rst"] = "====\nOne\n====\n\nTwo\n~~~\n"
	root, tracked := repository(t, files)
	found, err := Documents(root, tracked, `Implement billing with an invoice, as in "./vendor/x/my notes.txt".`)
	must.Succeed(t, err)
	if !slices.Equal(paths(found), want) {
		t.Fatalf("got %q", paths(found))
	}
	if got := fmt.Sprint(found.Candidates[2].Headings, found.Candidates[3].Headings); got != "[One Two] [Goals]" {
		t.Errorf("headings = %s", got)
	}
	if first := found.Candidates[0]; first.Score > 1 || !strings.Contains(first.Reason, "gives its path") {
		t.Errorf("first = %+v", first)
	}
}

func TestAHiddenDocumentComesFirstIfItsPathIsGiven(t *testing.T) {
	root, tracked := repository(t, map[string]string{
		".claude/plans/export.md": "", ".ralph/@fix_plan.md": "", "docs/plans/export.md": "",
	})
	for _, named := range []string{".claude/plans/export.md", ".ralph/@fix_plan.md"} {
		found, err := Documents(root, tracked, "Implement "+named)
		must.Succeed(t, err)
		must.Equal(t, paths(found), []string{named, "docs/plans/export.md"})
	}
}

func TestOnlyRegularFilesInsideTheRootAreRead(t *testing.T) {
	parent, _ := repository(t,
		map[string]string{"outside.md": "# Outside", "repo/a.md": strings.Repeat("\n", maxReadBytes) + "# Late"})
	root := filepath.Join(parent, "repo")
	must.Succeed(t, os.Symlink("../outside.md", filepath.Join(root, "link.md")))
	must.Succeed(t, os.Symlink("..", filepath.Join(root, "up")))
	must.Succeed(t, os.Mkdir(filepath.Join(root, "folder.md"), 0o755))
	must.Succeed(t, syscall.Mkfifo(filepath.Join(root, "pipe.md"), 0o644))
	found, err := Documents(root,
		[]string{"a.md", "a.md", "link.md", "up/outside.md", "../outside.md", "folder.md", "pipe.md", "gone.md"}, "")
	must.Succeed(t, err)
	if !slices.Equal(paths(found), []string{"a.md"}) || len(found.Candidates[0].Headings) > 0 {
		t.Errorf("got %+v", found.Candidates)
	}
	if _, err := Documents(filepath.Join(root, "gone"), nil, ""); err == nil {
		t.Error("a missing root is no error")
	}
}

// largeRepository lists size files, half of them markdown. Only the documents
// that rank high enough to be opened exist.
func largeRepository(t testing.TB, size int, content string) (root string, tracked []string) {
	files := map[string]string{}
	for i := range size {
		name := fmt.Sprintf("services/part%d/guide/page-%d.%s", i%500, i, []string{"md", "go"}[i%2])
		if i < 2*maxReads {
			name = fmt.Sprintf("docs/plan-%d.md", i)
			files[name] = content
		}
		tracked = append(tracked, name)
	}
	root, _ = repository(t, files)
	return root, tracked
}

func TestOrderOfTheListDoesNotMatter(t *testing.T) {
	root, tracked := largeRepository(t, 1000, "# Plan\n")
	want, err := Documents(root, tracked, "billing")
	must.Succeed(t, err)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(tracked), reflect.Swapper(tracked))
	got, err := Documents(root, tracked, "billing")
	must.Succeed(t, err)
	if len(got.Candidates) != maxCandidates || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", paths(got), paths(want))
	}
}

func BenchmarkDocuments(b *testing.B) {
	root, tracked := largeRepository(b, 100_000,
		strings.Repeat("## Goals\n\n"+strings.Repeat("- A line of text that says what is wanted.\n", 20), 50))
	want, err := Documents(root, tracked, "Implement billing")
	must.Succeed(b, err)
	for b.Loop() {
		if got, _ := Documents(root, tracked, "Implement billing"); !reflect.DeepEqual(got, want) {
			b.Fatal("the order changed")
		}
	}
}

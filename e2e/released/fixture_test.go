package released_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"

	"pawl/internal/testkit/must"
)

// A fixture is a txtar archive with these entries, and then the files of project.folders, the oldest first.
const (
	statusEntry     = "status.json"        // what the released build printed
	repositoryEntry = "repository"         // from git fast-export
	originEntry     = "origin"             // the same, for the stand-in's repository
	pullsEntry      = "pull-requests.json" // from githubstub's Save

	// quoted ends the name of an entry that txtar cannot hold as it is, and that is written as a Go string.
	quoted = " (quoted)"
)

func fixturePath(name string) string { return filepath.Join("testdata", name+".txtar") }

// folders gives the places where the released build keeps its state, by their names in a fixture.
func (p *project) folders() map[string]string {
	gitDir := filepath.Join(p.Dir, ".git")
	digest := fmt.Sprintf("%.4x", sha256.Sum256([]byte(gitDir)))
	return map[string]string{
		"$GIT_DIR":    gitDir,
		"$WORKSPACES": filepath.Join(p.Home, ".local", "state", "pawl", "workspaces", digest),
	}
}

// withoutPaths writes the project's folders by name, and withPaths undoes that.
func (p *project) withoutPaths(text string) string {
	for name, folder := range p.folders() {
		text = strings.ReplaceAll(text, folder, name)
	}
	return text
}

func (p *project) withPaths(text string) string {
	for name, folder := range p.folders() {
		text = strings.ReplaceAll(text, name, folder)
	}
	return text
}

// save writes the project as a fixture.
func (p *project) save(name, about string) {
	archive := &txtar.Archive{Comment: []byte(about + "\n")}
	add := func(name, text string) {
		name, text = p.withoutPaths(name), p.withoutPaths(text)
		if strings.Contains(text, filepath.Dir(filepath.Dir(p.Dir))) {
			p.t.Errorf("%s holds a path of this machine:\n%s", name, text)
		}
		if !utf8.ValidString(text) || strings.Contains(text, "\x00") || txtar.NeedsQuote([]byte(text)) ||
			text != "" && !strings.HasSuffix(text, "\n") {
			name, text = name+quoted, strconv.Quote(text)+"\n"
		}
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(text)})
	}
	add(statusEntry, p.Pawl(0, "status", "--json"))
	add(repositoryEntry, p.export(p.Dir))
	add(originEntry, p.export(p.hub.Dir))
	add(pullsEntry, string(p.hub.Save()))

	files := p.stateFiles()
	modified := func(path string) time.Time { return must.Get(os.Stat(path)).ModTime() }
	paths := slices.Sorted(maps.Keys(files))
	slices.SortStableFunc(paths, func(a, b string) int { return modified(a).Compare(modified(b)) })
	for _, path := range paths {
		add(path, files[path])
	}
	must.Succeed(p.t, os.WriteFile(fixturePath(name), txtar.Format(archive), 0o644))
}

func (p *project) export(repository string) string {
	return string(must.Get(p.Command("git", "-C", repository, "fast-export", "--all").Output()))
}

// stateFiles reads the runs, and the workspaces that hold unsaved edits. The keys are absolute paths.
func (p *project) stateFiles() map[string]string {
	store, workspaces := p.withPaths("$GIT_DIR/pawl"), p.withPaths("$WORKSPACES")
	dirs := []string{filepath.Join(store, "runs")}
	for _, hold := range must.Get(filepath.Glob(filepath.Join(store, "workspaces", "*", "hold"))) {
		if bytes.HasPrefix(must.Get(os.ReadFile(hold)), []byte("refs/")) {
			record := filepath.Dir(hold)
			dirs = append(dirs, record, filepath.Join(workspaces, filepath.Base(record)))
		}
	}
	files := map[string]string{}
	for _, dir := range dirs {
		for name, text := range filesIn(dir) {
			files[filepath.Join(dir, name)] = text
		}
	}
	return files
}

// restore makes a project from a fixture, and gives the status that the released build printed for it.
func restore(t *testing.T, name string) (p *project, releasedStatus string) {
	p = newProject(t, map[string]string{})
	archive := must.Get(txtar.ParseFile(fixturePath(name)))
	// The latest run is the one whose ledger was written last, so the files' times keep their order.
	modified := time.Now().Add(-time.Hour)
	for _, entry := range archive.Files {
		text := string(entry.Data)
		name, isQuoted := strings.CutSuffix(entry.Name, quoted)
		if isQuoted {
			text = must.Get(strconv.Unquote(strings.TrimSpace(text)))
		}
		switch name {
		case statusEntry:
			releasedStatus = text
		case repositoryEntry:
			p.load(p.Dir, text)
			p.Git("reset", "--quiet", "--hard")
		case originEntry:
			p.load(p.hub.Dir, text)
		case pullsEntry:
			p.hub.Load([]byte(text))
		default:
			modified = modified.Add(time.Second)
			writeFile(p.withPaths(name), p.withPaths(text), modified)
		}
	}
	return p, releasedStatus
}

func (p *project) load(repository, export string) {
	load := p.Command("git", "-C", repository, "fast-import", "--quiet", "--force")
	load.Stdin = strings.NewReader(export)
	if output, err := load.CombinedOutput(); err != nil {
		p.t.Fatalf("git fast-import: %v\n%s", err, output)
	}
}

func writeFile(path, text string, modified time.Time) {
	mode := os.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	must.Do(os.MkdirAll(filepath.Dir(path), 0o755))
	must.Do(os.WriteFile(path, []byte(text), mode))
	must.Do(os.Chtimes(path, modified, modified))
}

package source

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"pawl/internal/discovery"
	"pawl/internal/plan"
)

// Found is a plan in one of the usual places.
type Found struct {
	Path string
	// Format is empty for a file too broken to recognise.
	Format plan.Format
	// Open and Total count tasks, leaving out stops. Both are 0 if Broken.
	Open, Total int
	Broken      bool
}

const unitsDir = "specs/tasks"

// usualPlaces are where each tool keeps its current plans. None goes deep, so
// the size of the repository does not matter.
var usualPlaces = []string{
	"tasks/" + orderFile, "*/tasks/" + orderFile, "docs/*/tasks/" + orderFile,
	"fixes/" + orderFile, "*/fixes/" + orderFile, "docs/*/fixes/" + orderFile,
	"specs/*/tasks.md", ".kiro/specs/*/tasks.md", "openspec/changes/*/tasks.md", "docs/plans/*.md",
	".taskmaster/tasks/tasks.json", "tasks/tasks.json",
	"prd.json", "scripts/ralph/prd.json", "tasks/prd.json",
	"[Tt][Aa][Ss][Kk][Ss].md", "[Pp][Ll][Aa][Nn].md",
}

// Candidates lists the usual places that hold something, without reading it.
func Candidates(fsys fs.FS) []string {
	var paths []string
	if exists(fsys, unitsDir) && !exists(fsys, path.Join(unitsDir, orderFile)) {
		paths = append(paths, unitsDir)
	}
	for _, pattern := range usualPlaces {
		for _, match := range expand(fsys, pattern) {
			if path.Base(match) == orderFile {
				match = path.Dir(path.Dir(match))
			}
			if !isPutAway(match) && !slices.Contains(paths, match) {
				paths = append(paths, match)
			}
		}
	}
	return paths
}

// expand is fs.Glob for a pattern with at most one wildcard part. It lists only
// that part's folder, where fs.Glob would list every folder that it matches too.
func expand(fsys fs.FS, pattern string) []string {
	head, tail := pattern, ""
	if i := strings.Index(pattern, "*/"); i >= 0 {
		head, tail = pattern[:i+1], pattern[i+2:]
	}
	matches, _ := fs.Glob(fsys, head) // Only a malformed pattern is an error.
	for i := range matches {
		matches[i] = path.Join(matches[i], tail)
	}
	return slices.DeleteFunc(matches, func(match string) bool { return !exists(fsys, match) })
}

// isPutAway reports whether a plan's folder is an archive or a backup.
func isPutAway(name string) bool {
	if path.Base(name) == "tasks.md" {
		name = path.Dir(name)
	}
	name = discovery.Fold(path.Base(name))
	return path.Ext(name) == ".bak" || slices.Contains([]string{"archive", "archived", "completed"}, name)
}

// Find reads the plans among the Candidates.
func Find(fsys fs.FS) []Found {
	var found []Found
	for _, name := range Candidates(fsys) {
		p, problems := load(fsys, name, Options{Tag: CurrentTag(fsys, name)})
		f := Found{Path: name, Broken: problems.HasErrors()}
		if p != nil {
			f.Format = p.Format
		}
		if p != nil && !f.Broken {
			f.Path = p.Path
			f.Open, f.Total = count(p.Tasks)
		}
		if p != nil || f.Broken {
			found = append(found, f)
		}
	}
	return found
}

func count(tasks []plan.Task) (open, total int) {
	for i := range tasks {
		if t := &tasks[i]; !t.Stop {
			if total++; !t.Done {
				open++
			}
		}
	}
	return open, total
}

// HoldsUnits reports, without parsing, whether a folder has a unit in it.
func HoldsUnits(fsys fs.FS, dir string) bool {
	entries, _ := fs.ReadDir(fsys, dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.IsDir() && discovery.IsUnit(fsys, path.Join(dir, e.Name())) })
}

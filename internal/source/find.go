package source

import (
	"io/fs"
	"path"
	"slices"

	"pawl/internal/plan"
	"pawl/internal/source/planfile"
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

// Candidates lists the usual places that hold something, without reading it.
func Candidates(fsys fs.FS) []string {
	var places []string
	for _, s := range sourcesByRank() {
		places = append(places, s.Candidates(fsys)...)
	}
	// These names belong to no tool in particular.
	places = append(places, planfile.Glob(fsys, "[Tt][Aa][Ss][Kk][Ss].md", "[Pp][Ll][Aa][Nn].md")...)
	var current []string
	for _, place := range places {
		if !isArchived(place) && !slices.Contains(current, place) {
			current = append(current, place)
		}
	}
	return current
}

// isArchived reports whether a plan's folder is an archive or a backup.
func isArchived(name string) bool {
	if path.Base(name) == "tasks.md" {
		name = path.Dir(name)
	}
	name = planfile.Fold(path.Base(name))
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
		if tasks[i].Stop {
			continue
		}
		total++
		if !tasks[i].Done {
			open++
		}
	}
	return open, total
}

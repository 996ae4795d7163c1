package source

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"pawl/internal/plan"
)

// docNames are the documents that planning tools leave beside a task list, in
// the order to read them.
var docNames = []string{
	"prd.md", "prd.txt", "proposal.md", "requirements.md", "bugfix.md", "spec.md", "design.md", "plan.md",
	"research.md", "data-model.md", "quickstart.md",
}

// siblingDocs finds the documents that go with a plan kept in one file.
func siblingDocs(fsys fs.FS, p *plan.Plan) []string {
	dir := path.Dir(p.Path)
	docs := filesNamed(fsys, dir, docNames)
	if p.Format == TaskMaster {
		for _, beside := range []string{"docs", "scripts"} {
			docs = append(docs, filesNamed(fsys, path.Join(dir, "..", beside), []string{"prd.md", "prd.txt"})...)
		}
	}
	return slices.DeleteFunc(docs, func(doc string) bool { return doc == p.Path })
}

// filesNamed lists the files of dir that have one of names, in any case.
func filesNamed(fsys fs.FS, dir string, names []string) []string {
	entries, _ := fs.ReadDir(fsys, dir) // A folder that is not there holds no documents.
	var files []string
	for _, name := range names {
		for _, e := range entries {
			if !e.IsDir() && strings.EqualFold(e.Name(), name) {
				files = append(files, path.Join(dir, e.Name()))
			}
		}
	}
	return files
}

func addDocs(tasks []plan.Task, docs []string) {
	for i := range tasks {
		if t := &tasks[i]; len(t.Docs) == 0 {
			t.Docs = slices.Clip(docs)
		} else {
			t.Docs = slices.Concat(docs, t.Docs)
		}
	}
}

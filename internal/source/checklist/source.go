package checklist

import (
	"io/fs"
	"strings"

	"pawl/internal/plan"
	"pawl/internal/source/planfile"
)

// Source implements source.Source.
type Source struct{}

// About describes the source.
func (Source) About() planfile.About {
	return planfile.About{
		Formats:     []plan.Format{specKit, kiro, openSpec, ralphex, plain},
		FolderFiles: []string{"tasks.md"},
		Rank:        30,
	}
}

// Candidates looks where Spec Kit, Kiro, OpenSpec and ralphex keep their plans.
func (Source) Candidates(fsys fs.FS) []string {
	return planfile.Glob(fsys,
		"specs/*/tasks.md", ".kiro/specs/*/tasks.md", "openspec/changes/*/tasks.md", "docs/plans/*.md")
}

// Recognises takes any text.
func (Source) Recognises(target *planfile.Target) bool { return target.Kind == planfile.Text }

// Load reads a markdown file.
func (Source) Load(target *planfile.Target) (*plan.Plan, plan.Problems) {
	p, problems := Read(target.Path, []byte(target.Content))
	if p != nil {
		planfile.PlaceInFile(p, target)
	}
	return p, problems
}

// Mark ticks the tasks.
func (Source) Mark(changes *planfile.Changes, p *plan.Plan, marks []planfile.Mark) error {
	return changes.Edit(p.Path, func(content string) (string, error) {
		marked, err := Mark(p.Path, []byte(content), planfile.TaskIDs(marks))
		return string(marked), err
	})
}

// OwnText gives a task's body without the text around it. It starts with the title, however that is wrapped.
func (Source) OwnText(t *plan.Task) string {
	own, _, _ := strings.Cut(t.Body, contextLead)
	return own
}

package loader

import (
	"context"
	"fmt"
	"path"
	"strings"

	"pawl/internal/project"
	"pawl/internal/safe"
	"pawl/internal/source"
)

// Handover asks the planner to make tasks of a document.
type Handover struct {
	// Instruction names the document, and Attached is its text if no commit can hold that.
	Instruction, Attached string
}

// HandoverOf gives the request for a sentence that is only the path of a document. Any other sentence stays as it is.
func HandoverOf(ctx context.Context, p *project.Project, sentence string) Handover {
	file := pathOf(p, p.FromRoot(sentence))
	if _, ok := source.Document(locate(p, file)); ok {
		return HandoverOfFile(ctx, p, file)
	}
	return Handover{Instruction: sentence}
}

// HandoverOfFile gives the request for a file whose path is absolute, or from the repository's root.
func HandoverOfFile(ctx context.Context, p *project.Project, file string) Handover {
	if path.IsAbs(file) || p.Repo.IgnoresAll(ctx, file) {
		text, _ := source.Document(locate(p, file))
		return Handover{Instruction: "Implement " + path.Base(file), Attached: text}
	}
	return Handover{Instruction: "Implement " + safe.Word(strings.TrimPrefix(file, p.Folder+"/"))}
}

// NoTasksError is returned for a document in which no task can be recognised.
type NoTasksError struct{ Path string }

func (e *NoTasksError) Error() string {
	return fmt.Sprintf("%s has no task in any format that pawl reads; `pawl plan %s` has the planner make some",
		e.Path, safe.Word(e.Path))
}

// AsProse gives a *NoTasksError if the plan is a document without tasks, and otherwise loadErr.
func AsProse(p *project.Project, planPath string, loadErr error) error {
	fsys, name := locate(p, planPath)
	if _, ok := source.Document(fsys, name); !ok || source.IsPlan(fsys, name) {
		return loadErr
	}
	return &NoTasksError{Path: planPath}
}

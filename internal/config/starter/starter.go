// Package starter writes a project's first pawl.yaml: from what the project
// holds, from a toolchain's preset, and from the settings of other orchestrators.
package starter

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"pawl/internal/config"
)

const skeleton = `# Settings for pawl. Every key is optional; "pawl config" shows them all.
version: 1

# How many agents run at once.
jobs: 4

# Prepares a workspace: a command, auto to go by the lock files, or "".
setup: auto

# Commands that must exit 0.
checks:
  # For every task, on top of its own check.
  task: []
  # Once, when everything has landed.
  final: []

# Who does the work: claude, codex, gemini, opencode or an agent of your own.
# The other roles (reviewer, spec_maintainer, planner) follow the builder.
roles:
  builder: claude

# The most that a run may spend, in dollars; 0 is no cap.
budget:
  run_usd: 0
`

// Project is the folder that a pawl.yaml is written for.
type Project struct {
	Root string
	// Files, if set, are looked at in place of those in Root.
	Files fs.FS
	// Setup is the set-up command that its lock files call for, if any.
	Setup string
}

func (p Project) files() fs.FS {
	if p.Files != nil {
		return p.Files
	}
	return os.DirFS(p.Root)
}

// Import says what became of another orchestrator's settings.
type Import struct {
	File string
	// Notes name each setting that was changed or left behind, and why.
	Notes []string
}

// Draft gives doc with a new text for the project. preset may be empty.
func Draft(doc config.Document, project Project, preset Preset) (config.Document, []Import, error) {
	doc = doc.WithText(skeleton)
	var err error
	if preset != "" {
		doc, err = preset.Apply(doc, project)
	} else {
		doc, err = detect(doc, project)
	}
	if err != nil {
		return doc, nil, err
	}
	var imports []Import
	setBy := map[string]string{}
	for _, tool := range []foreignTool{lorch(), choo()} {
		settings, err := tool.read(project.Root)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return doc, nil, fmt.Errorf("%w; fix the file, or move it away to start without it", err)
		}
		im := &importer{doc: doc, file: tool.file, settings: settings, taken: map[string]bool{}, setBy: setBy}
		tool.carry(im)
		im.noteLeftovers("", settings, tool.reasons)
		doc, imports = im.doc, append(imports, Import{tool.file, im.notes})
	}
	return doc, imports, nil
}

func detect(doc config.Document, project Project) (config.Document, error) {
	doc, err := doc.Set("setup", cmp.Or(project.Setup, config.SetupAuto))
	if checks := config.DetectChecks(project.files()); err == nil && checks != nil {
		return doc.SetData("checks.task", checks)
	}
	return doc, err
}

// explained puts a comment above the top-level key that key is about to add.
func explained(doc config.Document, key string) config.Document {
	top, _, _ := strings.Cut(key, ".")
	text := doc.Text()
	isOurs := strings.HasPrefix(text, skeleton[:strings.IndexByte(skeleton, '\n')+1])
	if isOurs && !strings.Contains(text, "\n"+top+":") {
		return doc.WithText(text + "\n# " + config.Describe(top) + "\n")
	}
	return doc
}

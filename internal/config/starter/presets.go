package starter

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"pawl/internal/config"
)

// Preset names a toolchain.
type Preset string

// Presets lists the toolchains.
func Presets() []Preset { return []Preset{"go", "node", "rust", "python", "make"} }

// Toolchain is what a preset puts in pawl.yaml.
type Toolchain struct {
	Checks   []string
	Setup    string
	Writable []string
}

// For gives the preset's settings for a project.
func (p Preset) For(project Project) (Toolchain, error) {
	t, ok := toolchains(project.files())[p]
	if !ok {
		return t, fmt.Errorf("%q is not a preset; %s", p, config.Hint(p, Presets()))
	}
	t.Setup = cmp.Or(project.Setup, t.Setup)
	return t, nil
}

func toolchains(files fs.FS) map[Preset]Toolchain {
	return map[Preset]Toolchain{
		"go": {[]string{"go vet ./...", "go test ./..."}, "go mod download",
			[]string{"~/go/pkg", "~/.cache/go-build"}},
		"node": {[]string{config.NodeTest(files)}, "npm install --no-package-lock",
			[]string{"~/.npm", "~/.cache/node-gyp"}},
		"rust":   {[]string{"cargo test"}, "cargo fetch", []string{"~/.cargo/registry", "~/.cargo/git"}},
		"python": {[]string{config.PythonTest(files)}, config.SetupAuto, []string{"~/.cache/pip", "~/.cache/uv"}},
		"make":   {[]string{"make test"}, config.SetupAuto, []string{"~/.cache/ccache"}},
	}
}

// Apply adds the preset to doc. Checks, paths and a set-up command that are
// already there stay.
func (p Preset) Apply(doc config.Document, project Project) (config.Document, error) {
	t, err := p.For(project)
	c, _ := doc.Config()
	if err == nil && c.Setup == config.SetupAuto {
		doc, err = doc.Set("setup", t.Setup)
	}
	if err == nil {
		doc, err = doc.SetData("checks.task", union(c.Checks.Task, t.Checks))
	}
	if err == nil {
		doc, err = explained(doc, "sandbox").SetData("sandbox.writable", union(c.Sandbox.Writable, t.Writable))
	}
	return doc, err
}

func union(have, more []string) []string {
	return slices.Concat(have, slices.DeleteFunc(more, func(item string) bool { return slices.Contains(have, item) }))
}

package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/config"
	"pawl/internal/config/starter"
	"pawl/internal/project"
	"pawl/internal/safe"
	"pawl/internal/workspace"
)

type initOptions struct {
	force  bool
	preset starter.Preset
}

func newInitCommand(a *app) *cobra.Command {
	var opts initOptions
	cmd := &cobra.Command{
		Use: "init", Short: "Write a pawl.yaml for this project", GroupID: groupSetUp, Args: cobra.NoArgs,
		Long: "Write a short pawl.yaml with the project's detected checks and set-up command.\n" +
			"Settings in lorch.json and .choo.yaml are imported.",
	}
	cmd.Flags().BoolVar(&opts.force, "force", false, "replace an existing pawl.yaml")
	cmd.Flags().StringVar((*string)(&opts.preset), "preset", "",
		"start from a `TOOLCHAIN`: go, node, rust, python or make")
	cmd.RunE = a.inProject(func(_ context.Context, p *project.Project, _ []string) error {
		return a.writeFirstConfig(p, opts)
	})
	return cmd
}

func (a *app) writeFirstConfig(p *project.Project, opts initOptions) error {
	doc, err := config.Open(p.Dir())
	if err != nil {
		return err
	}
	if _, err := os.Lstat(filepath.Join(p.Dir(), config.FileName)); err == nil && !opts.force {
		return project.Refuse("%s exists; change it with `pawl config`, or replace it with --force", config.FileName)
	}
	doc, imports, err := starter.Draft(doc, starterProject(p), opts.preset)
	if err != nil {
		return project.Refuse("%v", err)
	}
	if err := doc.Save(); err != nil {
		return err
	}
	c, _ := doc.Config()
	a.printf("%s", safe.Block(initSummary(c, imports)))
	return nil
}

func starterProject(p *project.Project) starter.Project {
	return starter.Project{
		Root: p.Dir(), Files: p.Files(p.Checkout()),
		Setup: workspace.DetectSetup(os.DirFS(p.Dir())),
	}
}

func initSummary(c *config.Config, imports []starter.Import) string {
	checks := cmp.Or(strings.Join(c.Checks.Task, "; "),
		"none found; add one with `pawl config set checks.task 'COMMAND'`")
	lines := []string{"Wrote " + config.FileName, "  checks: " + checks}
	if len(c.Checks.Final) > 0 {
		lines = append(lines, "  final:  "+strings.Join(c.Checks.Final, "; "))
	}
	if c.Setup != config.SetupAuto {
		lines = append(lines, "  setup:  "+c.Setup)
	}
	for _, imported := range imports {
		lines = append(lines, "Imported "+imported.File)
		for _, note := range imported.Notes {
			lines = append(lines, "  "+note)
		}
	}
	return strings.Join(lines, "\n") + "\nNext: `pawl config` changes it, and `pawl` starts work.\n"
}

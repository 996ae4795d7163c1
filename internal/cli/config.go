package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"pawl/internal/config"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/safe"
	"pawl/internal/ui/editor"
)

func newConfigCommand(a *app) *cobra.Command {
	set := &cobra.Command{
		Use: "set KEY VALUE", Short: "Change a key, keeping the file's comments", Args: cobra.ExactArgs(2),
		Example: "  pawl config set jobs 8\n  pawl config set checks.task '[go vet ./..., go test ./...]'",
		RunE: a.changeConfig(func(doc config.Document, args []string) (config.Document, error) {
			return doc.Set(args[0], args[1])
		}),
	}
	set.Flags().SetInterspersed(false) // a value may start with a dash
	unset := &cobra.Command{
		Use: "unset KEY", Short: "Remove a key, so that its default applies", Args: cobra.ExactArgs(1),
		RunE: a.changeConfig(func(doc config.Document, args []string) (config.Document, error) {
			return doc.Unset(args[0])
		}),
	}
	cmd := &cobra.Command{
		Use: "config", Short: "Show or change pawl.yaml", GroupID: groupSetUp, Args: cobra.NoArgs,
		RunE: a.inProject(a.editConfig),
		Long: "Edit pawl.yaml interactively, or one key at a time.\n" +
			"Keys are dotted, and lists count from 0: checks.task, ladder.0.model, agents.claude.env.DEBUG.",
	}
	cmd.AddCommand(set, unset,
		&cobra.Command{
			Use: "get KEY", Short: "Print the value in force for a key", Args: cobra.ExactArgs(1),
			RunE: a.inProject(a.getConfig),
		},
		&cobra.Command{
			Use: "check", Short: "List every problem in pawl.yaml", Args: cobra.NoArgs,
			RunE: a.inProject(a.checkConfig),
		},
		&cobra.Command{
			Use: "schema", Short: "Print the JSON Schema of pawl.yaml", Args: cobra.NoArgs,
			RunE: a.printConfigSchema,
		},
	)
	return cmd
}

func (a *app) editConfig(ctx context.Context, p *project.Project, _ []string) error {
	if !a.terminal {
		return project.Refuse("the editor needs a terminal; use `pawl config get`, `set` or `check`")
	}
	doc, err := config.Open(p.SettingsDir(p.Repo.Root))
	if err != nil {
		return err
	}
	saved, err := editor.Run(ctx, doc, starterProject(p), a.in, a.out)
	if errors.Is(err, context.Canceled) {
		return exitInterrupted
	}
	if saved {
		a.printf("Saved %s\n", config.FileName)
	}
	return err
}

func (a *app) getConfig(_ context.Context, p *project.Project, args []string) error {
	c, err := p.Config()
	if err != nil {
		return err
	}
	if p.SettingsFolder != "" && !p.Withholds(args[0]) {
		c = config.Readable(p.SettingsDir(p.Repo.Root)) // with its paths as they are written
	}
	setting, err := c.Get(args[0])
	if err == nil {
		a.printf("%s\n", safe.Block(setting.Value))
	}
	return err
}

// changeConfig makes a command's function of a change to pawl.yaml. It also
// shows the problems that the file still has.
func (a *app) changeConfig(
	change func(config.Document, []string) (config.Document, error),
) func(*cobra.Command, []string) error {
	return a.inProject(func(_ context.Context, p *project.Project, args []string) error {
		if p.Withholds(args[0]) {
			return project.Refuse("%s has no %s of its own to hold %s; make one there with `pawl init`",
				p.Folder, config.FileName, args[0])
		}
		doc, err := config.Open(p.SettingsDir(p.Repo.Root))
		if err != nil {
			return err
		}
		if doc, err = change(doc, args); err != nil {
			return err
		}
		_, problems := doc.Config()
		a.warn(problems)
		if !doc.Changed() {
			return nil
		}
		return doc.Save()
	})
}

func (a *app) checkConfig(_ context.Context, p *project.Project, _ []string) error {
	doc, err := config.Open(p.SettingsDir(p.Repo.Root))
	if err != nil {
		return err
	}
	c, problems := doc.Config()
	if len(c.Tasks) > 0 && !problems.HasErrors() {
		problems = append(problems, plan.Check(&plan.Plan{Path: config.FileName, Tasks: c.Tasks})...)
	}
	if problems.HasErrors() {
		return problems
	}
	a.warn(problems)
	if doc.Text() == "" {
		a.printf("%s is missing or empty, so the defaults apply\n", config.FileName)
	} else {
		a.printf("%s is valid\n", config.FileName)
	}
	return nil
}

func (a *app) printConfigSchema(*cobra.Command, []string) error {
	schema, err := config.Schema()
	if err == nil {
		a.printf("%s", schema)
	}
	return err
}

package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/project"
	"pawl/internal/query"
	"pawl/internal/ui/report"
	"pawl/internal/view"
)

func newReportCommand(a *app) *cobra.Command {
	var run event.RunID
	var format, output string
	cmd := &cobra.Command{
		Use: "report", GroupID: groupLook, Args: cobra.NoArgs,
		Short: "Draw a run as one self-contained HTML file, or as Markdown for a pull request",
	}
	cmd.RunE = a.inProject(func(_ context.Context, p *project.Project, _ []string) error {
		if !cmd.Flags().Changed("format") && strings.EqualFold(filepath.Ext(output), ".md") {
			format = "markdown"
		}
		text, err := drawReport(p, run, format)
		if err != nil {
			return err
		}
		if output != "" {
			return os.WriteFile(output, []byte(text), 0o666)
		}
		_, err = io.WriteString(a.out, text)
		return err
	})
	addRunFlag(cmd, &run)
	cmd.Flags().StringVar(&format, "format", "html", "the `FORMAT`: html, or markdown, which a FILE ending in .md implies")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `FILE` (default: standard output)")
	return cmd
}

func drawReport(p *project.Project, run event.RunID, format string) (string, error) {
	if format != "html" && format != "markdown" {
		return "", project.Refuse("--format must be html or markdown, not %q", format)
	}
	look, err := query.LookAt(p, run)
	if err != nil {
		return "", err
	}
	now := time.Now()
	board := view.BoardOf(look.State, look.Live, now)
	if format == "markdown" {
		return report.Markdown(&board), nil
	}
	return report.HTML(&board, view.Details(look.State, look.Live, now))
}

package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/fleetapi"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/safe"
)

// app is what every command works with.
type app struct {
	in          io.Reader
	out, errOut io.Writer
	// terminal is set when a person is there to be asked.
	terminal bool
	// dir is where the repository is looked for.
	dir string
	// parsed is set once the command line has been accepted.
	parsed bool
	// needsPerson is set for a command that agents, checks and hooks may not give.
	needsPerson bool
	// fleet is nil unless this build has one.
	fleet fleetapi.Fleet

	// page is nil unless this process serves one.
	page *page

	opened *project.Project
	lines  *bufio.Reader
}

// project opens the repository, once.
func (a *app) project(ctx context.Context) (_ *project.Project, err error) {
	if a.opened == nil {
		a.opened, err = project.Open(ctx, a.dir)
	}
	if err == nil && a.needsPerson {
		err = a.opened.RequirePerson(os.Getpid())
	}
	return a.opened, err
}

// inProject makes a command's function of one that needs the repository.
func (a *app) inProject(
	run func(context.Context, *project.Project, []string) error,
) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		p, err := a.project(cmd.Context())
		if err != nil {
			return err
		}
		return run(cmd.Context(), p, args)
	}
}

func (a *app) close() {
	if a.opened != nil {
		a.opened.Close()
	}
}

func (a *app) printf(format string, args ...any) { _, _ = fmt.Fprintf(a.out, format, args...) }

// show prints a value as one line of JSON, or else as text gives it.
func show[T any](a *app, asJSON bool, value T, text func() string) error {
	if asJSON {
		return json.NewEncoder(a.out).Encode(value)
	}
	a.printf("%s", text())
	return nil
}

// ask prints a question and reads one line. The end of input is io.EOF, and an interrupt ctx's error.
func (a *app) ask(ctx context.Context, question string) (string, error) {
	if a.lines == nil {
		a.lines = bufio.NewReader(a.in)
	}
	a.printf("%s", question)
	var line string
	read := make(chan error, 1)
	go func() {
		var err error
		if line, err = a.lines.ReadString('\n'); line != "" {
			err = nil
		}
		read <- err
	}()
	select {
	case err := <-read:
		return strings.TrimSpace(line), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// isYes reports whether an answer agrees.
func isYes(answer string) bool {
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// addRunFlag lets a command act on another run than the likeliest.
func addRunFlag(cmd *cobra.Command, id *event.RunID) {
	cmd.Flags().StringVar((*string)(id), "run", "",
		"the `RUN`: its id, the start of that, or its branch (default: the live one, or the latest)")
}

func addJSONFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON")
}

// warn prints problems that stop nothing.
func (a *app) warn(warnings plan.Problems) {
	if len(warnings) > 0 {
		_, _ = fmt.Fprintln(a.errOut, safe.Block(warnings.Error()))
	}
}

// optional gives a command's one optional argument, or "".
func optional(args []string) string { return strings.Join(args, "") }

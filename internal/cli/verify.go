package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/event"
	"pawl/internal/project"
	"pawl/internal/safe"
	"pawl/internal/verify"
)

type verifyOptions struct {
	run  event.RunID
	json bool
}

func newVerifyCommand(a *app) *cobra.Command {
	var opts verifyOptions
	cmd := &cobra.Command{
		Use: "verify", GroupID: groupLook, Args: cobra.NoArgs,
		Short: "Check a run's ledger, receipts and commits against each other",
		Long: "Check a run offline: the ledger's hash chain, each receipt against its SHA-256 in the ledger, " +
			"and each landed commit,\n" +
			"which must be on the run branch or merged, once, with the tree that was checked. " +
			"A finding gives exit code 1.",
	}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, _ []string) error {
		return a.verify(ctx, p, &opts)
	})
	addRunFlag(cmd, &opts.run)
	addJSONFlag(cmd, &opts.json)
	return cmd
}

func (a *app) verify(ctx context.Context, p *project.Project, opts *verifyOptions) error {
	found, err := verify.Run(ctx, p, opts.run)
	if err != nil {
		return err
	}
	err = show(a, opts.json, found, func() string {
		var text strings.Builder
		for _, flaw := range found.Findings {
			text.WriteString(safe.Line(flaw.String()) + "\n")
		}
		return text.String() + safe.Line(found.Verdict()) + "\n"
	})
	if err == nil && len(found.Findings) > 0 {
		return exitFailed
	}
	return err
}

package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pawl/internal/agent/conformance"
	"pawl/internal/agent/scripted"
	"pawl/internal/doctor"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/safe"
	"pawl/internal/view"
)

func newAgentCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "agent", Short: "Test an agent, or replay a fixture as one", GroupID: groupSetUp, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newAgentCheckCommand(a), &cobra.Command{
		Use: "serve FIXTURE", Short: "Replay a scripted agent's fixture as an ndjson agent, on stdin and stdout",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return scripted.Serve(cmd.Context(), args[0], a.in, a.out)
		},
	})
	return cmd
}

type agentCheckOptions struct {
	agent plan.AgentName
	roles []string
	flags event.Flags
	json  bool
}

func newAgentCheckCommand(a *app) *cobra.Command {
	var opts agentCheckOptions
	cmd := &cobra.Command{
		Use: "check NAME", Short: "Test that an agent can fill its roles", Args: cobra.ExactArgs(1),
		Long: "Send an agent a tiny request for each of its roles, twice, in an empty workspace.\n" +
			"An agent backed by a model makes real, billed calls. A failed test gives exit code 1.",
	}
	cmd.RunE = a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
		opts.agent = plan.AgentName(args[0])
		return a.checkAgent(ctx, p, &opts)
	})
	cmd.Flags().StringArrayVar(&opts.roles, "role", nil,
		"test this `ROLE` (default: the roles that the agent has, or else all)")
	cmd.Flags().BoolVar(&opts.flags.NoSandbox, "no-sandbox", false, "do not confine the agent")
	addJSONFlag(cmd, &opts.json)
	return cmd
}

func (a *app) checkAgent(ctx context.Context, p *project.Project, opts *agentCheckOptions) error {
	var roles []event.Role
	for _, name := range opts.roles {
		roles = append(roles, event.Role(name))
	}
	results, err := doctor.CheckAgent(ctx, p, opts.agent, roles, opts.flags)
	if err != nil {
		return err
	}
	err = show(a, opts.json, results, func() string { return conformanceText(results) })
	if err == nil && slices.ContainsFunc(results, func(r conformance.Result) bool { return !r.Passed }) {
		return exitFailed
	}
	return err
}

func conformanceText(results []conformance.Result) string {
	var text strings.Builder
	for _, result := range results {
		kind := view.LineFailed
		if result.Passed {
			kind = view.LineLanded
		}
		fmt.Fprintf(&text, "%s %s: %s\n", view.Symbol(kind), result.Name, safe.Line(result.Detail))
	}
	return text.String()
}

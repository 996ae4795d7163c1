package github

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"pawl/internal/event"
	"pawl/internal/proc"
)

// tokenVariables follows gh, which keeps the token for GitHub's own hosts from any other.
func (a *Address) tokenVariables(getenv func(string) string) []string {
	cloud := []string{"GH_TOKEN", "GITHUB_TOKEN"}
	enterprise := []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
	switch {
	case isCloud(a.Host):
		return cloud
	case a.runsThisJob(getenv), isLoopback(a.Host):
		return slices.Concat(enterprise, cloud)
	}
	return enterprise
}

// runsThisJob reports whether pawl is in a job of the host's own Actions, whose token is in GITHUB_TOKEN there too.
func (a *Address) runsThisJob(getenv func(string) string) bool {
	server, err := url.Parse(cmp.Or(getenv("GITHUB_SERVER_URL"), getenv("GITHUB_API_URL")))
	return a.inActions && err == nil && strings.EqualFold(server.Host, a.Host)
}

// findToken gives the host's token in the environment, or else the one that gh has for it.
func findToken(ctx context.Context, at Address) (string, error) {
	for _, name := range at.TokenVariables {
		if token := strings.TrimSpace(os.Getenv(name)); token != "" {
			return token, nil
		}
	}
	var out strings.Builder
	ask := []string{"gh", "auth", "token", "--hostname", at.Host}
	exit, err := proc.Run(ctx, proc.Direct, proc.Command{Args: ask, Stdout: &out, Timeout: time.Minute})
	if token := strings.TrimSpace(out.String()); err == nil && exit.OK() && token != "" {
		return token, nil
	}
	return "", &event.Fault{
		Class: event.SetupFault, Code: event.CodeBadToken, Message: "there is no token for " + at.Host,
		Fix: "export " + at.TokenVariables[0] + " or run `gh auth login`, then run pawl again",
	}
}

// isPersonal knows a person's token by the prefixes that GitHub gives them.
func isPersonal(token string) bool {
	kind, _, _ := strings.Cut(token, "_")
	return slices.Contains([]string{"ghp", "gho", "ghu", "github"}, kind)
}

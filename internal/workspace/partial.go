package workspace

import (
	"context"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"pawl/internal/git"
)

// historyRemote is where the workspace of a partial clone fetches the objects that the user has not.
const historyRemote = "pawl-history"

// partialSettings lets git in a workspace fetch what a partial clone lacks. It gives nothing for a whole clone.
func partialSettings(ctx context.Context, repo *git.Repo, user git.Config) (git.Config, error) {
	remote := promisor(user)
	if remote == "" {
		return nil, nil
	}
	address, err := repo.Run(ctx, "ls-remote", "--get-url", "--", remote)
	if err != nil {
		return nil, err
	}
	settings := git.Config{
		"core.repositoryformatversion":          "1",
		"remote." + historyRemote + ".url":      shareableURL(repo, address),
		"remote." + historyRemote + ".pushurl":  os.DevNull,
		"remote." + historyRemote + ".promisor": "true",
		// A fetch would otherwise write this, and a reviewer may not.
		"remote." + historyRemote + ".partialclonefilter": "blob:none",
	}
	if program, set := user["remote."+remote+".uploadpack"]; set {
		settings["remote."+historyRemote+".uploadpack"] = program
	}
	for _, key := range []string{"core.sshcommand", "ssh.variant", "http.proxy", "http.sslcainfo"} {
		if value, set := user[key]; set && !strings.Contains(value, "@") {
			settings[key] = value
		}
	}
	return settings, nil
}

// promisor names the remote that a partial clone came from, or gives "".
func promisor(user git.Config) string {
	for _, key := range slices.Sorted(maps.Keys(user)) {
		name, isRemote := strings.CutPrefix(key, "remote.")
		name, isPromisor := strings.CutSuffix(name, ".promisor")
		if isRemote && isPromisor && user[key] == "true" {
			return name
		}
	}
	return user["extensions.partialclone"]
}

// shareableURL makes an address work from any folder, and takes out the login, which may be a token.
func shareableURL(repo *git.Repo, address string) string {
	if !strings.Contains(address, ":") {
		return configuredPath(repo, address)
	}
	parsed, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(parsed.Scheme, "http") {
		return address
	}
	parsed.User = nil
	return parsed.String()
}

package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"pawl/internal/event"
	"pawl/internal/proc"
)

const publicHost = "github.com"

// Address says where a repository's API is.
type Address struct {
	// Host is the name that gh knows it by.
	Host, API   string
	Owner, Name string
}

// Locate works the address out from a remote's URL and the environment.
func Locate(remote string, getenv func(string) string) (Address, error) {
	host, path := splitRemote(remote)
	if override := cmp.Or(getenv("GH_REPO"), getenv("GITHUB_REPOSITORY")); strings.Count(override, "/") == 2 {
		host, path, _ = strings.Cut(override, "/")
	} else if override != "" {
		path = override
	}
	a := Address{Host: host, API: getenv("GITHUB_API_URL")}
	a.Owner, a.Name, _ = strings.Cut(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), "/")
	if a.Owner == "" || a.Name == "" || strings.Contains(a.Name, "/") {
		return a, fmt.Errorf("its URL names no GitHub repository; set GH_REPO to OWNER/NAME")
	}
	switch {
	case a.API != "":
		api, err := url.Parse(a.API)
		if err != nil || api.Host == "" || api.Scheme != "https" && api.Scheme != "http" {
			return a, fmt.Errorf("GITHUB_API_URL is not a URL like https://api.%s", publicHost)
		}
		a.Host = strings.TrimPrefix(api.Host, "api.")
	case host == "":
		return a, fmt.Errorf("its URL names no host; set GITHUB_API_URL")
	case host == publicHost || strings.HasSuffix(host, "."+publicHost):
		a.Host, a.API = publicHost, "https://api."+publicHost
	case strings.HasSuffix(host, ".ghe.com"):
		a.API = "https://api." + host
	default:
		a.API = "https://" + host + "/api/v3"
	}
	return a, nil
}

// splitRemote reads a URL or git's user@host:path. A folder gives nothing.
func splitRemote(remote string) (host, path string) {
	if u, err := url.Parse(remote); err == nil && u.Host != "" {
		if host = u.Hostname(); u.Scheme == "https" {
			host = u.Host
		}
		return strings.ToLower(host), u.Path
	}
	host, path, scp := strings.Cut(remote, ":")
	if !scp || strings.Contains(host, "/") || strings.HasPrefix(path, "//") {
		return "", ""
	}
	return strings.ToLower(host[strings.LastIndexByte(host, '@')+1:]), path
}

// Token gives the token in the environment, or else the one that gh has for the host.
func Token(ctx context.Context, host string) (string, error) {
	if token := strings.TrimSpace(cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN"))); token != "" {
		return token, nil
	}
	var out strings.Builder
	exit, err := proc.Run(ctx, proc.Direct, proc.Command{Args: []string{"gh", "auth", "token", "--hostname", host}, Stdout: &out, Timeout: time.Minute})
	if token := strings.TrimSpace(out.String()); err == nil && exit.OK() && token != "" {
		return token, nil
	}
	return "", &event.Fault{
		Class: event.SetupFault, Code: event.CodeBadToken, Message: "there is no token for " + host,
		Fix: "export GITHUB_TOKEN or run `gh auth login`, then run pawl again",
	}
}

package github

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strings"
)

const publicHost = "github.com"

// Address says where a repository's API is.
type Address struct {
	// Host is the name that gh knows it by.
	Host, API   string
	Owner, Name string
	// TokenVariables name the variables that may hold a token for this host, in order.
	TokenVariables []string
	// inActions is set in a job of GitHub Actions.
	inActions bool
}

// Locate works the address out from a remote's URL and the environment.
func Locate(remote string, getenv func(string) string) (Address, error) {
	host, path := splitRemote(remote)
	override := cmp.Or(getenv("GH_REPO"), getenv("GITHUB_REPOSITORY"))
	if strings.Count(override, "/") == 2 {
		host, path, _ = strings.Cut(override, "/")
	} else if override != "" {
		path = override
	}
	a := Address{Host: host, API: getenv("GITHUB_API_URL")}
	a.Owner, a.Name, _ = strings.Cut(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), "/")
	if a.Owner == "" || a.Name == "" || strings.Contains(a.Name, "/") {
		return a, fmt.Errorf("its URL names no GitHub repository; set GH_REPO to OWNER/NAME")
	}
	if err := a.findAPI(); err != nil {
		return a, err
	}
	a.inActions = getenv("GITHUB_ACTIONS") == "true"
	a.TokenVariables = a.tokenVariables(getenv)
	return a, nil
}

// findAPI works out the API from the host, or the host from an API that was given.
func (a *Address) findAPI() error {
	if strings.HasSuffix(a.Host, "."+publicHost) {
		a.Host = publicHost
	}
	switch {
	case a.API != "":
		api, err := url.Parse(a.API)
		if err != nil || api.Host == "" || api.Scheme != "https" && api.Scheme != "http" {
			return fmt.Errorf("GITHUB_API_URL is not a URL like https://api.%s", publicHost)
		}
		// An API on this machine is a proxy for the remote's host.
		if a.Host == "" || !isLoopback(api.Host) {
			a.Host = strings.TrimPrefix(strings.ToLower(api.Host), "api.")
		}
	case a.Host == "":
		return fmt.Errorf("its URL names no host; set GITHUB_API_URL")
	case isCloud(a.Host):
		a.API = "https://api." + a.Host
	default:
		a.API = "https://" + a.Host + "/api/v3"
	}
	return nil
}

// isCloud tells the hosts that GitHub runs from an Enterprise Server.
func isCloud(host string) bool { return host == publicHost || strings.HasSuffix(host, ".ghe.com") }

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}

// splitRemote reads a URL or git's user@host:path. A folder gives nothing.
func splitRemote(remote string) (host, path string) {
	if u, err := url.Parse(remote); err == nil && u.Host != "" {
		host = u.Hostname()
		if u.Scheme == "https" {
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

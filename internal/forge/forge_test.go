package forge_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/forge"
	"pawl/internal/gitid"
	hub "pawl/internal/testkit/githubstub"
	"pawl/internal/testkit/must"
)

func TestLocate(t *testing.T) {
	const public = "github.com https://api.github.com acme/shop"
	for _, c := range []struct{ remote, variable, want string }{
		{"git@github.com:acme/shop.git", "", public},
		{"https://user:secret@GitHub.com/acme/shop/", "", public},
		{"ssh://git@ssh.github.com:443/acme/shop.git", "", public},
		{"ssh://git@git.example.com:2222/acme/shop", "", "git.example.com https://git.example.com/api/v3 acme/shop"},
		{"https://git.example.com:8443/acme/shop", "", "git.example.com:8443 https://git.example.com:8443/api/v3 acme/shop"},
		{"https://acme.ghe.com/acme/shop", "", "acme.ghe.com https://api.acme.ghe.com acme/shop"},
		{"git@github.com:old/name", "GITHUB_REPOSITORY=acme/shop", public},
		{"alias:old/name", "GH_REPO=github.com/acme/shop", public},
		{"alias:acme/shop", "GITHUB_API_URL=https://api.github.com", public},
		{"/srv/acme/shop.git", "", "its URL names no GitHub repository; set GH_REPO to OWNER/NAME"},
		{"file:///acme/shop", "GH_REPO=acme/shop", "its URL names no host; set GITHUB_API_URL"},
		{"alias:acme/shop", "GITHUB_API_URL=api.github.com", "GITHUB_API_URL is not a URL like https://api.github.com"},
	} {
		name, value, _ := strings.Cut(c.variable, "=")
		at, err := forge.Locate(c.remote, func(asked string) string { return map[string]string{name: value}[asked] })
		got := fmt.Sprintf("%s %s %s/%s", at.Host, at.API, at.Owner, at.Name)
		if err != nil {
			got = err.Error()
		}
		must.Match(t, c.remote, got, c.want)
	}
}

// opened gives a repository with pull request 1, from topic into main.
func opened(t *testing.T) (*hub.Server, forge.Forge) {
	t.Parallel()
	server := hub.Start(t)
	first := server.Git("commit-tree", "-m", "Start", server.Git("hash-object", "-w", "-t", "tree", "--stdin"))
	server.Git("branch", "main", first)
	server.Git("branch", "topic", first)
	server.Commit("topic", "file", "ours")
	owner, name, _ := strings.Cut(hub.Repository, "/")
	host, err := forge.New(forge.Address{API: server.URL, Owner: owner, Name: name}, hub.Token)
	if err == nil {
		_, err = host.Create(t.Context(), "topic", "main", "Title", strings.Repeat("é", 70_000))
	}
	if err != nil {
		t.Fatal(err)
	}
	return server, host
}

func faultOf(err error) string {
	if fault, ok := errors.AsType[*event.Fault](err); ok {
		return fmt.Sprintf("%s/%s %s", fault.Class, fault.Code, max(time.Until(fault.ResetAt), 0).Round(time.Minute))
	}
	return fmt.Sprint(err)
}

func TestRefusals(t *testing.T) {
	server, host := opened(t)
	must.Match(t, "the body fits", len(server.Pulls()[0].Body) <= 65_536, true)
	_, err := host.Create(t.Context(), "topic", "main", "Again", "")
	must.Match(t, "a second pull request", faultOf(err), "provider/github_unavailable 0s")
	_, err = host.Create(t.Context(), "main", "main", "Empty", "")
	must.Match(t, "no commits", faultOf(err), "setup/github_refused 0s")
	must.Match(t, "another head", faultOf(host.Merge(t.Context(), 1, "0123", config.MergeSquash)), "provider/github_unavailable 0s")
	server.Allow("merge")
	head := gitid.Commit(server.Git("rev-parse", "topic"))
	must.Match(t, "a forbidden method", faultOf(host.Merge(t.Context(), 1, head, config.MergeSquash)), "setup/merge_refused 0s")

	for want, answer := range map[string]func(http.ResponseWriter){
		"provider/github_unavailable 40m0s": func(w http.ResponseWriter) { hub.PrimaryLimit(w, time.Now().Add(40*time.Minute)) },
		"provider/github_unavailable 5m0s":  func(w http.ResponseWriter) { hub.SecondaryLimit(w, 300) },
		"provider/github_unavailable 1m0s":  func(w http.ResponseWriter) { hub.SecondaryLimit(w, -1) },
		"setup/bad_token 0s":                func(w http.ResponseWriter) { hub.Refuse(w, http.StatusForbidden, "Resource not accessible") },
	} {
		server.Intercept(func(w http.ResponseWriter, _ *http.Request, _ func()) { answer(w) })
		_, err := host.Pull(t.Context(), 1)
		must.Match(t, "fault", faultOf(err), want)
	}
}

func TestMergeabilityIsUnknownAtFirst(t *testing.T) {
	server, host := opened(t)
	var seen []string
	for i := range 4 {
		if i == 2 {
			server.Commit("main", "file", "theirs")
		}
		pull, err := host.Pull(t.Context(), 1)
		seen = append(seen, fmt.Sprint(pull.Mergeable, pull.Conflicts, err))
	}
	must.Match(t, "mergeable and conflicts", seen, []string{"false false <nil>", "true false <nil>", "false false <nil>", "false true <nil>"})
}

func TestEveryPageIsReadAndAccessIsAskedOnce(t *testing.T) {
	server, host := opened(t)
	var checks []hub.Check
	for i, author := range []string{hub.Writer, hub.Reader, "stranger", hub.Self} {
		for _, remark := range []hub.Remark{{}, {Path: "file"}, {State: "COMMENTED"}, {State: "PENDING"}} {
			remark.Author = author
			server.Say(1, remark)
		}
		result := []string{"success", "cancelled", "failure", "pending"}[i]
		checks = append(checks, hub.Check{Result: result}, hub.Check{Result: strings.Replace(result, "cancelled", "error", 1), Status: true})
	}
	remarks, err := host.Remarks(t.Context(), 1)
	byWriters := map[string]int{}
	for _, remark := range remarks {
		if remark.Writer {
			byWriters[remark.Author]++
		}
	}
	must.Match(t, "remarks", fmt.Sprint(len(remarks), byWriters, err), "12 map[self:3 writer:3] <nil>")
	must.Match(t, "questions about access", strings.Count(strings.Join(server.Requests(), " "), "/permission"), 4)

	server.SetCI(func(string) []hub.Check { return checks })
	found, err := host.Checks(t.Context(), "0123")
	var states []forge.CheckState
	for _, check := range found {
		states = append(states, check.State)
	}
	must.Match(t, "error", err, nil)
	must.Match(t, "states", states, []forge.CheckState{
		forge.Passed, forge.Halted, forge.Failed, forge.Pending, forge.Passed, forge.Failed, forge.Failed, forge.Pending,
	})
}

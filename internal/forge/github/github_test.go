package github_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/forge"
	"pawl/internal/forge/github"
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
		at, err := github.Locate(c.remote, func(asked string) string { return map[string]string{name: value}[asked] })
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
	host, err := github.New(github.Address{API: server.URL, Owner: owner, Name: name}, hub.Token)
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
		checks = append(checks, hub.Check{Name: result, Result: result}, hub.Check{Result: strings.Replace(result, "cancelled", "error", 1), Status: true})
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
		forge.Pending, forge.Failed, forge.Halted, forge.Passed, // the check runs
		forge.Passed, forge.Failed, forge.Failed, forge.Pending, // the statuses
		forge.Pending, // the workflow
	})
}

func TestTokensGoOnlyToTheirHost(t *testing.T) {
	const (
		cloud      = "GH_TOKEN GITHUB_TOKEN"
		enterprise = "GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN"
		ownServer  = "GITHUB_API_URL=https://git.example.com/api/v3 GITHUB_SERVER_URL=https://git.example.com"
	)
	for _, c := range []struct{ host, variables, want string }{
		{"github.com", "", cloud},
		{"acme.ghe.com", "", cloud},
		{"alias", "GITHUB_API_URL=https://api.github.com", cloud},
		{"github.com", "GITHUB_API_URL=http://localhost:8080", cloud},
		{"git.example.com", "", enterprise},
		{"github.com.example.com", "", enterprise},
		{"github.com", "GH_REPO=git.example.com/acme/shop", enterprise},
		{"git.example.com", ownServer, enterprise},
		{"git.example.com", "GITHUB_ACTIONS=true " + ownServer, enterprise + " " + cloud},
		{"git.example.com", "GITHUB_ACTIONS=true " + ownServer + " GITHUB_SERVER_URL=https://github.com", enterprise},
	} {
		env := map[string]string{}
		for variable := range strings.FieldsSeq(c.variables) {
			name, value, _ := strings.Cut(variable, "=")
			env[name] = value
		}
		at := must.Get(github.Locate("git@"+c.host+":acme/shop", func(name string) string { return env[name] }))
		must.Match(t, c.host+" "+c.variables, strings.Join(at.TokenVariables, " "), c.want)
	}
}

func TestOnlyANewerRunOfTheSameJobReplacesOne(t *testing.T) {
	server, host := opened(t)
	green := hub.Check{Name: "test", Result: "success", Run: 1}
	for name, c := range map[string]struct {
		other hub.Check
		want  forge.CheckState
	}{
		"an older failure":                {hub.Check{Name: "test", Result: "failure"}, forge.Passed},
		"a job of a cancelled run":        {hub.Check{Name: "test (${{ matrix.os }})", Result: "cancelled"}, forge.Passed},
		"a newer failure":                 {hub.Check{Name: "test", Result: "failure", Run: 2}, forge.Failed},
		"a failure in another workflow":   {hub.Check{Name: "test", Result: "failure", Workflow: 1}, forge.Failed},
		"a job that needs the first":      {hub.Check{Result: "pending", Run: 1, Unlisted: true}, forge.Pending},
		"a workflow that awaits approval": {hub.Check{Result: "action_required", Workflow: 1, Unlisted: true}, forge.Halted},
	} {
		server.SetCI(func(string) []hub.Check { return []hub.Check{green, c.other} })
		var got forge.CheckState
		for _, check := range must.Get(host.Checks(t.Context(), "0123")) {
			got = max(got, check.State)
		}
		must.Match(t, name, got, c.want)
	}
}

func TestOnlyWorkflowsThatWouldRunAreWithheld(t *testing.T) {
	server, host := opened(t)
	workflow := func(text string) fstest.MapFS { return fstest.MapFS{".github/workflows/ci.yaml": {Data: []byte(text)}} }
	byPerson := must.Get(host.Pull(t.Context(), 1))
	must.Match(t, "a person's", host.WithholdsCI(byPerson, workflow("on: pull_request")), false)
	server.ActAsActions()
	byActions := must.Get(host.Pull(t.Context(), 1))
	for text, want := range map[string]bool{
		"on: pull_request": true, "on: [schedule, push]": true, "on:\n  push:\n": true, "on: {pull_request: {types: [opened]}}": true,
		"on: workflow_dispatch": false, "on: {push: {branches: [main]}}": false, "on: {push: {tags: [v*]}}": false,
	} {
		must.Match(t, text, host.WithholdsCI(byActions, workflow(text)), want)
	}
}

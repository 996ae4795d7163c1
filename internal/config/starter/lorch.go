package starter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pawl/internal/agent"
	"pawl/internal/config"
	"pawl/internal/event"
)

func lorch() foreignTool {
	return foreignTool{file: "lorch.json", toJSON: checkJSON, carry: carryLorch, reasons: map[string]string{
		"*.env":                         "it was meant for an agent that speaks lorch's protocol",
		"workspace_root":                "pawl works on the repository that it is run in",
		"policy.message_max_bytes":      "the limit is 256 KiB",
		"policy.artifact_max_bytes":     "the limit is 1 GiB",
		"policy.retry":                  "a crashed agent is restarted five times, and failed work climbs the ladder",
		"policy.strict_version_pinning": "versions are always pinned",
		"policy.parallel_reviews":       "jobs bounds builds and reviews alike",
		"policy.redact_secrets_in_logs": "secrets are always redacted",
	}}
}

func checkJSON(data []byte) ([]byte, error) {
	err := json.Unmarshal(data, new(map[string]json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", bytes.Count(data[:syntax.Offset], []byte("\n"))+1, err)
	} else if err != nil {
		return nil, errors.New("line 1: is not a JSON object")
	}
	return data, nil
}

// lorchRole is one of lorch's agent types, and the role that it has in pawl.
type lorchRole struct {
	agentType string
	role      event.Role
	// actions share the timeout that is named after the first.
	actions []string
}

func carryLorch(im *importer) {
	im.take("version")
	if im.settings.Get("workspace_root").String() == "." {
		im.take("workspace_root")
	}
	im.move("policy.concurrency", "jobs")
	var heartbeats []string
	for _, role := range []lorchRole{
		{"builder", event.Builder, []string{"implement", "implement_changes"}},
		{"reviewer", event.Reviewer, []string{"review"}},
		{"spec_maintainer", event.SpecMaintainer, []string{"update_spec"}},
		{"orchestration", event.Planner, []string{"intake", "task_discovery"}},
	} {
		path := "agents." + role.agentType
		im.lorchAgent(path, role)
		var timeouts []string
		for _, action := range role.actions {
			timeouts = append(timeouts, path+".timeouts_s."+action)
		}
		im.longest(timeouts, "timeouts."+role.actions[0])
		heartbeats = append(heartbeats, path+".heartbeat_interval_s")
	}
	im.longest(heartbeats, "timeouts.heartbeat")
	im.lorchTasks()
}

func (im *importer) lorchAgent(path string, role lorchRole) {
	roleKey := "roles." + string(role.role)
	// lorch looks at enabled for this agent only.
	if enabled := im.take(path + ".enabled").Bool(); role.role == event.Planner && !enabled {
		im.set(path, roleKey, config.None)
		return
	}
	var command []string
	for _, word := range im.take(path + ".cmd").Array() {
		command = append(command, strings.ReplaceAll(word.String(), "{role}", role.agentType))
	}
	if command == nil {
		return
	}
	if slices.Equal(command, []string{"claude"}) {
		im.note(path+".cmd", "claude does not speak lorch's protocol, so pawl's own claude agent has the role")
		im.set(path, roleKey, "claude")
		return
	}
	name := "lorch-" + role.agentType
	imported := config.Agent{Kind: agent.NDJSON, Command: command, Env: im.lorchEnv(path + ".env")}
	if im.setData(path, "agents."+name, imported) {
		im.set(path, roleKey, name)
	}
}

func (im *importer) lorchEnv(path string) map[string]string {
	env := map[string]string{}
	for name, value := range im.take(path).ForEach {
		variable := name.String()
		env[variable] = value.String()
		if config.IsLiteralSecret(variable, value.String()) {
			env[variable] = "${" + variable + "}"
			im.note(path+"."+variable, "the secret is not copied; export it before running pawl")
		}
	}
	return env
}

// longest sets key to the longest of several settings in seconds.
func (im *importer) longest(paths []string, key string) {
	var seconds []int64
	var from string
	for _, path := range paths {
		if n := im.settings.Get(path).Int(); n > 0 {
			im.take(path)
			seconds, from = append(seconds, n), path
		}
	}
	if seconds == nil {
		return
	}
	text := config.FormatDuration(time.Duration(slices.Max(seconds)) * time.Second)
	if im.set(from, key, text) && slices.Min(seconds) != slices.Max(seconds) {
		im.note(from, "pawl has one %s, set to the longest: %s", key, text)
	}
}

func (im *importer) lorchTasks() {
	type task struct {
		ID   string `json:"id"`
		Goal string `json:"goal"`
	}
	var tasks []task
	for _, item := range im.take("tasks").Array() {
		for name := range item.ForEach {
			if field := name.String(); field != "id" && field != "goal" {
				im.note(fmt.Sprintf("tasks.%d.%s", len(tasks), field), "not carried over: only id and goal are")
			}
		}
		tasks = append(tasks, task{item.Get("id").String(), item.Get("goal").String()})
	}
	if tasks != nil {
		im.setData("tasks", "tasks", tasks)
	}
}

// Command ndjson is a long-lived pawl agent that needs no model and only the
// standard library. As builder it writes down each task; as reviewer it refuses
// a change that adds a FIXME.
package main

import (
	"bufio"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"
	"time"
)

type object = map[string]any

type command struct {
	CorrelationID string          `json:"correlation_id"`
	TaskID        string          `json:"task_id"`
	Action        string          `json:"action"`
	To            json.RawMessage `json:"to"`
	Version       json.RawMessage `json:"version"`
	Inputs        object          `json:"inputs"`
}

// input reads a text input, which comes in a file when it is too big for a line.
func (c command) input(name string) string {
	if path, ok := c.Inputs[name+"_path"].(string); ok {
		text, err := os.ReadFile(path)
		check(err)
		return string(text)
	}
	text, _ := c.Inputs[name].(string)
	return text
}

var (
	mu         sync.Mutex // guards stdout, status and lastActive
	status     = "ready"
	lastActive = time.Now().UTC()
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal(`give the agent type: args: ["{role}"]`)
	}
	go beat(os.Args[1])
	commands := bufio.NewScanner(os.Stdin)
	commands.Buffer(nil, 256<<10+1)
	for commands.Scan() { // pawl closes stdin to end the process
		var c command
		check(json.Unmarshal(commands.Bytes(), &c))
		become("busy")
		event := answer(c)
		event["kind"], event["message_id"], event["occurred_at"] = "event", rand.Text(), time.Now().UTC()
		event["correlation_id"], event["task_id"], event["from"], event["observed_version"] = c.CorrelationID, c.TaskID, c.To, c.Version
		send(event)
		become("ready")
	}
	check(commands.Err())
}

func answer(c command) object {
	switch c.Action {
	case "implement", "implement_changes":
		return build(c)
	case "review":
		return review(c)
	case "update_spec":
		return object{"event": "spec.no_changes_needed"}
	}
	return object{"event": "orchestration.needs_clarification", "payload": object{"questions": []string{"Which file should change?"}}}
}

// build is where a real agent would edit the code and run its tests.
func build(c command) object {
	path, note := "notes/"+strings.ReplaceAll(c.TaskID, "/", "-")+".md", []byte(c.input("goal"))
	check(os.MkdirAll("notes", 0o777))
	check(os.WriteFile(path, note, 0o666))
	return object{
		"event":     "builder.completed",
		"payload":   object{"tests": object{"status": "pass", "summary": "a note has no tests"}},
		"artifacts": []object{{"path": path, "sha256": fmt.Sprintf("sha256:%x", sha256.Sum256(note)), "size": len(note)}},
	}
}

func review(c command) object {
	verdict, findings := "approved", []object{}
	for line := range strings.Lines(c.input("diff")) {
		if strings.HasPrefix(line, "+") && strings.Contains(line, "FIXME") {
			verdict, findings = "changes_requested", []object{{"comment": "Finish the work that the FIXME marks."}}
		}
	}
	return object{"event": "review.completed", "status": verdict, "payload": object{"findings": findings}}
}

func beat(agentType string) {
	interval, err := time.ParseDuration(os.Getenv("PAWL_HEARTBEAT_S") + "s")
	check(err)
	for seq, started := 1, time.Now(); ; seq++ {
		mu.Lock()
		heartbeat := object{
			"kind": "heartbeat", "agent": object{"agent_type": agentType, "agent_id": "example"}, "seq": seq,
			"status": status, "pid": os.Getpid(), "uptime_s": time.Since(started).Seconds(), "last_activity_at": lastActive,
		}
		mu.Unlock()
		send(heartbeat)
		time.Sleep(interval)
	}
}

func become(next string) {
	mu.Lock()
	defer mu.Unlock()
	status, lastActive = next, time.Now().UTC()
}

func send(message object) {
	mu.Lock()
	defer mu.Unlock()
	check(json.NewEncoder(os.Stdout).Encode(message))
}

// check ends the process. pawl shows its stderr, and starts it again.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

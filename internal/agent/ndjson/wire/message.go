// Package wire is the ndjson agent protocol's messages: their types, their JSON
// Schemas, and how they are read from and written as lines.
package wire

import (
	"encoding/json"
	"time"

	"pawl/internal/event"
	"pawl/internal/plan"
)

// Limits and defaults of the protocol.
const (
	MaxLineBytes     = 256 << 10
	MaxArtifactBytes = 1 << 30
	DefaultHeartbeat = 10 * time.Second
)

// HeartbeatEnv names the variable that tells an agent how many seconds may pass
// between its heartbeats.
const HeartbeatEnv = "PAWL_HEARTBEAT_S"

// Kind says which message a line holds.
type Kind string

// The kinds.
const (
	KindCommand   Kind = "command"
	KindEvent     Kind = "event"
	KindHeartbeat Kind = "heartbeat"
	KindLog       Kind = "log"
)

// Message is a *Command, *Event, *Heartbeat or *Log.
type Message interface{ kind() Kind }

func (*Command) kind() Kind   { return KindCommand }
func (*Event) kind() Kind     { return KindEvent }
func (*Heartbeat) kind() Kind { return KindHeartbeat }
func (*Log) kind() Kind       { return KindLog }

// AgentType is the protocol's name for a role.
type AgentType string

const orchestration AgentType = "orchestration"

// TypeOf gives the protocol's name for role.
func TypeOf(role event.Role) AgentType {
	if role == event.Planner {
		return orchestration
	}
	return AgentType(role)
}

// Role gives pawl's name for t.
func (t AgentType) Role() event.Role {
	if t == orchestration {
		return event.Planner
	}
	return event.Role(t)
}

// Address names the sender or receiver of a message.
type Address struct {
	Type AgentType `json:"agent_type"`
	ID   string    `json:"agent_id,omitempty"`
}

// Version names the state of the workspace.
type Version struct {
	SnapshotID string `json:"snapshot_id"`
	SpecsHash  string `json:"specs_hash,omitempty"`
	CodeHash   string `json:"code_hash,omitempty"`
}

// Command is a request from pawl.
type Command struct {
	MessageID       string           `json:"message_id"`
	CorrelationID   string           `json:"correlation_id" jsonschema:"Every event that answers this command repeats it."`
	TaskID          plan.TaskID      `json:"task_id"`
	IdempotencyKey  event.Key        `json:"idempotency_key" jsonschema:"The same whenever an unfinished step is sent again."`
	To              Address          `json:"to"`
	Action          event.Action     `json:"action"`
	Inputs          Object           `json:"inputs" jsonschema:"An input NAME that is too big for the line is in the file that NAME_path names."`
	ExpectedOutputs []ExpectedOutput `json:"expected_outputs,omitempty"`
	Version         Version          `json:"version"`
	Deadline        time.Time        `json:"deadline"`
	Retry           Retry            `json:"retry"`
	Priority        int              `json:"priority"`
}

// Object is a JSON object whose values are decoded by whoever knows them.
type Object map[string]json.RawMessage

// ExpectedOutput is a file that a command asks for.
type ExpectedOutput struct {
	Path        string `json:"path"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
}

// Retry counts how often one key was sent.
type Retry struct {
	Attempt     int `json:"attempt" jsonschema:"How often this key has failed before."`
	MaxAttempts int `json:"max_attempts"`
}

// Event is an agent's progress or answer.
type Event struct {
	MessageID       string      `json:"message_id"`
	CorrelationID   string      `json:"correlation_id"`
	TaskID          plan.TaskID `json:"task_id"`
	From            Address     `json:"from"`
	Name            EventName   `json:"event"`
	Status          string      `json:"status,omitempty" jsonschema:"For review.completed, approved or changes_requested."`
	Payload         Object      `json:"payload,omitempty"`
	Artifacts       []Artifact  `json:"artifacts,omitempty"`
	ObservedVersion *Version    `json:"observed_version,omitempty" jsonschema:"If given, it must equal the command's version."`
	OccurredAt      time.Time   `json:"occurred_at"`
}

// Artifact is a file that an agent says it has written.
type Artifact struct {
	Path   string   `json:"path" jsonschema:"From the root of the workspace."`
	SHA256 Checksum `json:"sha256"`
	Size   int64    `json:"size"`
}

// Checksum is "sha256:" and 64 hex digits.
type Checksum string

// Heartbeat shows that an agent is alive.
type Heartbeat struct {
	Agent          Identity    `json:"agent"`
	Seq            int64       `json:"seq"`
	Status         Status      `json:"status"`
	PID            int         `json:"pid"`
	PPID           int         `json:"ppid,omitempty"`
	UptimeS        float64     `json:"uptime_s"`
	LastActivityAt time.Time   `json:"last_activity_at" jsonschema:"While this moves, the agent does not count as silent."`
	Stats          *Stats      `json:"stats,omitempty"`
	TaskID         plan.TaskID `json:"task_id,omitempty"`
}

// Identity is an Address that must have its id.
type Identity struct {
	Type AgentType `json:"agent_type"`
	ID   string    `json:"agent_id"`
}

// Status is what an agent is doing.
type Status string

// The statuses.
const (
	Starting Status = "starting"
	Ready    Status = "ready"
	Busy     Status = "busy"
	Stopping Status = "stopping"
	Backoff  Status = "backoff"
)

// Stats are the resources that an agent uses.
type Stats struct {
	CPUPercent float64 `json:"cpu_pct,omitempty"`
	RSSBytes   int64   `json:"rss_bytes,omitempty"`
}

// Log is a remark for the transcript.
type Log struct {
	Level     Level     `json:"level"`
	Message   string    `json:"message"`
	Fields    Object    `json:"fields,omitempty"`
	Timestamp time.Time `json:"timestamp"`
}

// Level is how serious a Log is.
type Level string

// The levels.
const (
	Info  Level = "info"
	Warn  Level = "warn"
	Error Level = "error"
)

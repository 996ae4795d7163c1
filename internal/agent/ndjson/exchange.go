package ndjson

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"pawl/internal/agent"
	"pawl/internal/agent/ndjson/wire"
	"pawl/internal/event"
	"pawl/internal/proc"
)

// Bounds on what one call keeps.
const (
	maxArtifacts   = 10_000
	maxMessageIDs  = 100
	maxIDBytes     = 128
	maxStderrBytes = 4 << 10
)

// exchange gathers what a process says while one call listens to it. The
// session's lock guards its fields.
type exchange struct {
	call    agent.Call
	command *wire.Command

	// beat and active put off the supervisor's deadlines, and pulsed shows that
	// a heartbeat came. over is closed at the answer or at a violation.
	beat, active, pulsed, over chan struct{}
	// exitedUnheard belongs to the supervisor.
	exitedUnheard bool

	answer     *wire.Event
	violation  error
	heard      bool
	lastActive time.Time
	usage      event.Usage
	messageIDs []string
	announced  map[string]wire.Artifact
	stderr     *proc.Tail
}

func newExchange(call agent.Call, command *wire.Command) *exchange {
	return &exchange{
		call: call, command: command,
		beat: make(chan struct{}, 1), active: make(chan struct{}, 1),
		pulsed: make(chan struct{}, 1), over: make(chan struct{}),
		messageIDs: []string{command.MessageID},
		announced:  map[string]wire.Artifact{},
		stderr:     proc.NewTail(maxStderrBytes),
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (x *exchange) decided() bool { return x.answer != nil || x.violation != nil }

func (x *exchange) violated(err error) {
	if !x.decided() {
		x.violation = err
		close(x.over)
	}
}

func (x *exchange) stream(line []byte) []byte {
	whole := slices.Concat(line, []byte("\n"))
	_, _ = x.call.Stream.Write(whole) // a lost transcript must not fail the work
	return whole
}

func (x *exchange) receiveStderr(line []byte) {
	_, _ = x.stderr.Write(x.stream(line))
	signal(x.active)
}

func (x *exchange) receive(line []byte) {
	x.stream(line)
	if x.decided() || len(line) == 0 {
		return
	}
	message, err := wire.Parse(line)
	switch m := message.(type) {
	case *wire.Heartbeat:
		x.receiveHeartbeat(m)
	case *wire.Log:
		x.say(agent.Noted, fmt.Sprintf("%s: %s", m.Level, m.Message))
	case *wire.Event:
		err = x.receiveEvent(m)
	case *wire.Command:
		err = errors.New("a command; only pawl sends those")
	}
	if err != nil {
		x.violated(err)
	}
}

func (x *exchange) say(kind agent.ActivityKind, text string) {
	x.heard = true
	signal(x.active)
	x.call.Tell(kind, text)
}

func (x *exchange) receiveHeartbeat(beat *wire.Heartbeat) {
	signal(x.beat)
	signal(x.pulsed)
	// A heartbeat alone shows a live process, which may still be stuck.
	if beat.LastActivityAt.After(x.lastActive) {
		x.lastActive = beat.LastActivityAt
		signal(x.active)
	}
	text := fmt.Sprintf("%s, pid %d, up %.0fs", beat.Status, beat.PID, beat.UptimeS)
	if stats := beat.Stats; stats != nil {
		text += fmt.Sprintf(", cpu %.1f%%, rss %.1f MiB", stats.CPUPercent, float64(stats.RSSBytes)/(1<<20))
	}
	x.call.Tell(agent.Heartbeat, text)
}

func (x *exchange) receiveEvent(e *wire.Event) error {
	if err := answers(e, x.command); err != nil {
		return err
	}
	var cost float64
	if json.Unmarshal(e.Payload[wire.CostKey], &cost) == nil {
		x.usage = x.usage.Plus(agent.Believable(event.Usage{CostUSD: cost}))
	}
	for _, artifact := range e.Artifacts {
		x.announced[path.Clean(artifact.Path)] = artifact // the latest word on a file counts
	}
	if len(x.announced) > maxArtifacts {
		return fmt.Errorf("more than %d artifacts for one command", maxArtifacts)
	}
	final := e.Name != wire.Progress && e.Name != wire.ArtifactProduced
	if final || len(x.messageIDs) < maxMessageIDs {
		x.messageIDs = append(x.messageIDs, agent.Clip(e.MessageID, maxIDBytes))
	}
	words, _ := wire.As[struct{ Message, Summary string }](e.Payload) // words of another type are not shown
	x.say(agent.Said, cmp.Or(words.Message, words.Summary))
	if final {
		x.answer = e
		close(x.over)
	}
	return nil
}

// answers checks that e belongs to command.
func answers(e *wire.Event, command *wire.Command) error {
	ending, ends := wire.EndingNamed(e.Name)
	switch seen := e.ObservedVersion; {
	case e.CorrelationID != command.CorrelationID:
		return fmt.Errorf("%s with the correlation_id %.80q; the command's is %q",
			e.Name, e.CorrelationID, command.CorrelationID)
	case e.TaskID != command.TaskID:
		return fmt.Errorf("%s with the task_id %.80q; the command's is %q",
			e.Name, e.TaskID, command.TaskID)
	case e.From.Type != command.To.Type:
		return fmt.Errorf("%s as the agent_type %s; the command went to %s", e.Name, e.From.Type, command.To.Type)
	case ends && ending.Role != command.To.Type.Role():
		return fmt.Errorf("%s, which does not answer %s", e.Name, command.Action)
	case seen != nil && *seen != command.Version:
		text, _ := json.Marshal(seen) // plain data always encodes
		return fmt.Errorf("%s with the observed_version %.200s; the command's is %s",
			e.Name, text, command.Version.SnapshotID)
	}
	return nil
}

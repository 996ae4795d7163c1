package codex

import (
	"encoding/json"
	"time"

	"pawl/internal/agent"
	"pawl/internal/event"
)

// entry is one line of the CLI's stream, of any type.
type entry struct {
	Type, Message string
	ThreadID      string `json:"thread_id"`
	Item          item
	Error         struct{ Message string }
	// Usage is the thread's running total.
	Usage struct {
		InputTokens  int64 `json:"input_tokens"`
		OutputTokens int64 `json:"output_tokens"`
	}
}

type item struct {
	Type, Text, Command, Message string
	Changes                      []struct{ Path, Kind string }
}

// stream gathers what one process says.
type stream struct {
	call         agent.Call
	conversation agent.Checkpoint
	answer       string
	worked       bool   // the model has answered
	last         *entry // the entry that ended the turn
}

func (s *stream) line(line []byte) (final bool) {
	var e entry
	if json.Unmarshal(line, &e) != nil {
		return false
	}
	if e.Item.Type != "" && e.Item.Type != "error" {
		s.worked = true
	}
	switch e.Type {
	case "thread.started":
		s.begin(agent.ClipName(e.ThreadID))
	case "item.started":
		if e.Item.Type == "command_execution" {
			s.call.Tell(agent.UsedTool, e.Item.Command)
		}
	case "item.completed":
		s.completed(e.Item)
	case "error": // also a retry; only turn.failed is final
		s.call.Tell(agent.Noted, e.Message)
	case "turn.completed", "turn.failed":
		s.last = &e
		return true
	}
	return false
}

func (s *stream) begin(thread string) {
	if s.conversation.Session != "" {
		return
	}
	s.conversation = s.call.Resume
	if thread != s.conversation.Session {
		s.conversation = agent.Checkpoint{Session: thread}
		s.call.Save(s.conversation)
	}
}

func (s *stream) completed(it item) {
	switch it.Type {
	case "agent_message":
		s.answer = it.Text
		s.call.Tell(agent.Said, it.Text)
	case "file_change":
		for _, change := range it.Changes {
			s.call.Tell(agent.UsedTool, change.Kind+" "+change.Path)
		}
	case "error": // only a warning
		s.call.Tell(agent.Noted, it.Message)
	}
}

func (s *stream) outcome(ended agent.Ended) agent.Outcome {
	outcome := agent.Outcome{MessageIDs: agent.WithName(nil, s.conversation.Session)}
	if s.last != nil {
		total := event.Usage{InputTokens: s.last.Usage.InputTokens, OutputTokens: s.last.Usage.OutputTokens}
		outcome.Usage = s.call.Settle(s.conversation, total)
	}
	switch {
	case s.last == nil || ended.Aborted != nil:
		outcome.Fault = ended.Fault(s.call)
	case s.last.Type == "turn.failed":
		outcome.Fault = classify(s.last.Error.Message, s.call.Rung.Model, time.Now())
	default:
		outcome.Reply = agent.FinalReply(s.call.Role, agent.LastObject(s.answer))
	}
	if !s.worked {
		s.call.BeforeWork(outcome.Fault)
	}
	return outcome
}

package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"pawl/internal/agent"
)

// entry is one line of the CLI's stream, of any type.
type entry struct {
	Type, Subtype string
	// Error is the class of an API failure.
	Error   string
	Message struct {
		Model   string
		Content []block
	}
	ToolName  string    `json:"tool_name"`
	RateLimit rateLimit `json:"rate_limit_info"`
	// Parent is set for what a subagent says.
	Parent string `json:"parent_tool_use_id"`
	result
}

type block struct {
	Type, Text, Name string
	Input            struct {
		Command, Pattern string
		FilePath         string `json:"file_path"`
	}
}

// stream gathers what one process says.
type stream struct {
	call         agent.Call
	conversation agent.Checkpoint

	began    bool
	worked   bool // the model has answered
	model    string
	apiError string // the class of the failure that the last message reported
	limit    rateLimit
	denied   []string
	result   *result
}

func (s *stream) line(line []byte) (final bool) {
	var e entry
	// A field means different things in different types of entry, so one that
	// does not fit is left empty.
	err := json.Unmarshal(line, &e)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !mistyped {
		return false
	}
	switch e.Type {
	case "system":
		s.system(e)
	case "assistant":
		s.assistant(e)
	case "rate_limit_event":
		s.limit = e.RateLimit
	case "result":
		s.result = &e.result
		s.result.IsError = e.IsError || e.Subtype != "success"
		return true
	}
	return false
}

func (s *stream) system(e entry) {
	switch e.Subtype {
	case "init":
		s.began = true
	case "api_retry":
		s.call.Tell(agent.Noted, fmt.Sprintf("retrying after a provider error (%s)", e.Error))
	case "permission_denied":
		s.denied = withDenied(s.denied, e.ToolName)
		s.call.Tell(agent.Noted, "permission denied: "+e.ToolName)
	}
}

func (s *stream) assistant(e entry) {
	if e.Parent == "" {
		s.apiError = e.Error
	}
	if e.Parent == "" && e.Message.Model != "<synthetic>" {
		s.worked, s.model = true, agent.ClipName(e.Message.Model)
	}
	for _, b := range e.Message.Content {
		switch b.Type {
		case "text":
			s.call.Tell(agent.Said, b.Text)
		case "tool_use":
			s.call.Tell(agent.UsedTool, b.Name+" "+cmp.Or(b.Input.Command, b.Input.FilePath, b.Input.Pattern))
		}
	}
}

// withDenied notes a refused tool if it is one that changes files. To be refused
// a read or a web page is how the user's rules are meant to work.
func withDenied(denied []string, tool string) []string {
	if !slices.Contains([]string{"Bash", "Edit", "NotebookEdit", "Write"}, tool) {
		return denied
	}
	return agent.WithName(denied, tool)
}

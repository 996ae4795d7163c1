package modelserver

import "time"

// Turn is one answer of the model.
type Turn struct {
	kind       turnKind
	text, path string
	tool       string
	status     int
	// window, used and resetAt describe a window of the subscription, if resetAt is set.
	window  string
	used    float64
	resetAt time.Time
}

type turnKind int

const (
	say turnKind = iota
	answer
	shell
	writeFile
	callTool
	fail
	hang
)

// Say ends the conversation with text.
func Say(text string) Turn { return Turn{kind: say, text: text} }

// Answer ends the conversation with a JSON object: as structured output where
// the CLI asked for that, and otherwise as text.
func Answer(object string) Turn { return Turn{kind: answer, text: object} }

// Shell calls the CLI's shell tool.
func Shell(command string) Turn { return Turn{kind: shell, text: command} }

// WriteFile calls the CLI's tool for creating a file. The path may be relative.
func WriteFile(path, content string) Turn { return Turn{kind: writeFile, path: path, text: content} }

// Tool calls any tool of Claude Code's, with a JSON object as its input.
func Tool(name, input string) Turn { return Turn{kind: callTool, tool: name, text: input} }

// ReadFile calls Claude Code's tool for reading a file. The path may be relative.
func ReadFile(path string) Turn { return Tool("Read", object{"file_path": path}.String()) }

// Fail answers with an HTTP error, such as 401, 429 or 529.
func Fail(status int) Turn { return FailWith(status, "scripted failure") }

// FailWith is Fail with the provider's message.
func FailWith(status int, message string) Turn {
	return Turn{kind: fail, status: status, text: message}
}

// UsageLimit says that the subscription is used up until resetAt. Claude Code
// heeds it only in a ClaudeSubscription home.
func UsageLimit(resetAt time.Time) Turn { return Fail(429).Using("five_hour", 1, resetAt) }

// Using also reports which share of a window of the subscription is used.
func (t Turn) Using(window string, used float64, resetAt time.Time) Turn {
	t.window, t.used, t.resetAt = window, used, resetAt
	return t
}

// Hang gives no answer for as long as the CLI waits.
func Hang() Turn { return Turn{kind: hang} }

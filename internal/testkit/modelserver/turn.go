package modelserver

import "time"

// Turn is one answer of the model.
type Turn struct {
	kind       turnKind
	text, path string
	status     int
	resetAt    time.Time
}

type turnKind int

const (
	say turnKind = iota
	answer
	shell
	writeFile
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

// Fail answers with an HTTP error, such as 401, 429 or 529.
func Fail(status int) Turn { return Turn{kind: fail, status: status} }

// UsageLimit says that the subscription is used up until resetAt. Claude Code
// heeds it only in a ClaudeSubscription home.
func UsageLimit(resetAt time.Time) Turn { return Turn{kind: fail, status: 429, resetAt: resetAt} }

// Hang gives no answer for as long as the CLI waits.
func Hang() Turn { return Turn{kind: hang} }

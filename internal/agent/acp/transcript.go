package acp

import (
	"encoding/json"
	"io"
	"slices"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"pawl/internal/agent"
)

// maxAnswerBytes is how much of the end of a message is kept.
const maxAnswerBytes = 2 << 20

// transcript takes in everything that the agent sends.
type transcript struct {
	call    agent.Call
	forward io.Writer // to the connection
	// ownSettings are paths that no tool call may name.
	ownSettings []string

	mu        sync.Mutex
	listening bool   // false while an old conversation is replayed
	answer    []byte // the text since the last tool call
	worked    bool   // the model has answered
	// kinds holds the kind of each tool call that has been announced with one.
	kinds     map[sdk.ToolCallId]sdk.ToolKind
	costUSD   float64
	denied    []string
	responded bool              // since the last request
	refusal   *sdk.RequestError // the error, if any, in the last response
}

// line handles updates itself, because the connection queues them and hangs up
// when a burst fills its queue.
func (t *transcript) line(line []byte) (final bool) {
	var message struct {
		Method string
		Params json.RawMessage
		Error  *sdk.RequestError
	}
	if json.Unmarshal(line, &message) != nil {
		return false
	}
	switch message.Method {
	case sdk.ClientMethodSessionUpdate:
		var notification sdk.SessionNotification
		if json.Unmarshal(message.Params, &notification) == nil {
			t.locked(func() { t.update(notification.Update) })
		}
		return false
	case "":
		t.locked(func() { t.responded, t.refusal = true, message.Error })
	}
	_, _ = t.forward.Write(append(slices.Clip(line), '\n')) // fails only once nobody is listening
	return false
}

func (t *transcript) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}

func (t *transcript) update(update sdk.SessionUpdate) {
	switch {
	case !t.listening:
	case update.AgentMessageChunk != nil && update.AgentMessageChunk.Content.Text != nil:
		t.worked = true
		t.answer = append(t.answer, update.AgentMessageChunk.Content.Text.Text...)
		if len(t.answer) > 2*maxAnswerBytes {
			t.answer = slices.Delete(t.answer, 0, len(t.answer)-maxAnswerBytes)
		}
	case update.ToolCall != nil:
		t.endMessage()
		t.call.Tell(agent.UsedTool, update.ToolCall.Title)
		t.worked, t.kinds[update.ToolCall.ToolCallId] = true, update.ToolCall.Kind
	case update.ToolCallUpdate != nil && update.ToolCallUpdate.Kind.Ptr() != nil:
		t.kinds[update.ToolCallUpdate.ToolCallId] = *update.ToolCallUpdate.Kind.Ptr()
	case update.UsageUpdate != nil && update.UsageUpdate.Cost != nil && update.UsageUpdate.Cost.Currency == "USD":
		t.costUSD = update.UsageUpdate.Cost.Amount
	}
}

// endMessage reports the chunks so far as one message, and returns it.
func (t *transcript) endMessage() string {
	text := string(t.answer)
	t.answer = t.answer[:0]
	t.call.Tell(agent.Said, text)
	return text
}

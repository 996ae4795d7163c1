package acp

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"

	"pawl/internal/agent"
	"pawl/internal/event"
)

func TestIdentify(t *testing.T) {
	for command, want := range map[string]string{
		"/opt/bin/gemini --acp":                  "gemini /opt/bin/gemini",
		"npx -y @google/gemini-cli@latest --acp": "gemini npx -y @google/gemini-cli@latest",
		"opencode acp":                           "opencode opencode",
		"other --model gemini-2.5-pro":           "",
		"other --provider gemini":                "",
	} {
		product, program := Identify(strings.Fields(command))
		if got := strings.Join(slices.Insert(program, 0, string(product)), " "); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func FuzzTranscript(f *testing.F) {
	const update = `{"method":"session/update","params":{"sessionId":"s","update":`
	f.Add(update + `{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"{\"status\":\"approved\"}"}}}}`)
	f.Add(update + `{"sessionUpdate":"usage_update","used":1,"size":1,"cost":{"amount":-1,"currency":"USD"}}}}`)
	f.Add(`{"id":1,"error":{"code":429,"data":{"errorName":"APIError"}}}`)
	f.Fuzz(func(t *testing.T, stream string) {
		call := agent.Call{Role: event.Reviewer, Save: func(agent.Checkpoint) {}, Report: func(agent.Activity) {}}
		talk := conversation{call: call, seen: &transcript{call: call, forward: io.Discard, listening: true}}
		for line := range strings.Lines(stream) {
			talk.seen.line([]byte(line))
		}
		var err error
		if talk.seen.refusal != nil {
			err = classify(talk.seen.refusal)
		}
		outcome := talk.outcome(sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}, err, agent.Ended{})
		if _, unstorable := json.Marshal(outcome); unstorable != nil || outcome.Usage.CostUSD < 0 {
			t.Fatalf("%+v, %v", outcome, unstorable)
		}
	})
}

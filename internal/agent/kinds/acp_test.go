package kinds_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"pawl/internal/agent"
	"pawl/internal/event"
	model "pawl/internal/testkit/modelserver"
)

// fakeACPVariable turns the test binary into an ACP agent with the named behaviour.
const fakeACPVariable = "PAWL_TEST_FAKE_ACP"

func serveFakeACP(behaviour string) {
	input := bufio.NewScanner(os.Stdin)
	for input.Scan() {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		_ = json.Unmarshal(input.Bytes(), &request)
		answer := `"error":{"code":-32602,"message":"no"}`
		switch request.Method {
		case "initialize":
			answer = `"result":{"protocolVersion":1}`
		case "session/new":
			answer = `"result":{"sessionId":"s1","models":{"currentModelId":"usual"}}`
		case "session/prompt":
			answer = fakeTurn(behaviour, input)
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, answer)
		if request.Method == "session/prompt" && behaviour != "lingers" {
			return
		}
	}
	if behaviour == "lingers" {
		time.Sleep(time.Hour)
	}
}

func fakeTurn(behaviour string, input *bufio.Scanner) string {
	say := func(text string) {
		fmt.Printf(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s1","update":`+
			`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%q}}}}`+"\n", text)
	}
	switch behaviour {
	case "crashes":
		os.Exit(3)
	case "hangs":
		time.Sleep(time.Hour)
	case "logged out":
		return `"error":{"code":-32000,"message":"Authentication required"}`
	case "limited":
		return `"error":{"code":429,"message":"Slow down"}`
	case "fails midway":
		say("Starting.")
		fallthrough
	case "is refused":
		return `"error":{"code":400,"message":"No such plan"}`
	case "refuses":
		return `"result":{"stopReason":"refusal"}`
	case "talks nonsense":
		return `"result":[]`
	case "floods":
		fmt.Println("not JSON", strings.Repeat("x", 11<<20))
		for range 3000 {
			say("chatter\n")
		}
	case "asks":
		ask(`"kind":"edit","title":"Write a.txt"`, input)
	case "asks with no kind":
		ask(`"title":"Read a.txt"`, input)
	case "announces an edit":
		fmt.Println(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s1","update":` +
			`{"sessionUpdate":"tool_call","toolCallId":"t","kind":"edit","title":"Write a.txt"}}}`)
		ask(`"title":"Write a.txt"`, input)
	}
	say(`{"ok": false, "question": "Why?", `)
	say(`"status": "approved"}`)
	return `"result":{"stopReason":"end_turn"}`
}

// ask requests permission for a tool call, and writes a.txt if it is given.
func ask(fields string, input *bufio.Scanner) {
	fmt.Println(`{"jsonrpc":"2.0","id":"p","method":"session/request_permission","params":{"sessionId":"s1",` +
		`"toolCall":{"toolCallId":"t",` + fields + `},"options":[` +
		`{"optionId":"ever","name":"","kind":"allow_always"},{"optionId":"once","name":"","kind":"allow_once"}]}}`)
	if input.Scan() && strings.Contains(input.Text(), `"once"`) {
		_ = os.WriteFile("a.txt", []byte("written"), 0o600)
	}
}

func fakeACP(t *testing.T, behaviour string) *bench {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	spec := agent.Spec{Kind: agent.ACP, Command: []string{self}, Env: []string{fakeACPVariable + "=" + behaviour}}
	return newBench(t, spec, model.Home{}, false)
}

func TestACPEndings(t *testing.T) {
	t.Parallel()
	for behaviour, want := range map[string]string{
		"answers": "asked", "lingers": "asked", "floods": "asked",
		"crashes": "process/agent_crashed", "hangs": "process/timeout", "talks nonsense": "process/protocol_violation",
		"is refused": "setup/agent_error", "fails midway": "work/agent_error",
		"logged out": "setup/not_logged_in", "limited": "provider/rate_limit", "refuses": "work/model_refused",
	} {
		t.Run(behaviour, func(t *testing.T) {
			t.Parallel()
			b := fakeACP(t, behaviour)
			if behaviour == "hangs" {
				b.call.Timeout = 200 * time.Millisecond
			}
			expect(t, b.run(), want)
		})
	}
}

func TestACPPermissions(t *testing.T) {
	t.Parallel()
	b := fakeACP(t, "asks")
	equal(t, "denied", expect(t, b.as(event.Reviewer).run(), "approved").Denied, []string{"Write a.txt"})
	equal(t, "after the reviewer", b.read("a.txt"), "absent")
	equal(t, "model", expect(t, b.as(event.Builder).run(), "asked").Model, "usual")
	equal(t, "after the builder", b.read("a.txt"), "written")
}

func TestACPPermissionsWithoutAKind(t *testing.T) {
	t.Parallel()
	for behaviour, want := range map[string][]string{"asks with no kind": nil, "announces an edit": {"Write a.txt"}} {
		equal(t, behaviour, expect(t, fakeACP(t, behaviour).as(event.Reviewer).run(), "approved").Denied, want)
	}
}

func TestACPRefusedModel(t *testing.T) {
	t.Parallel()
	expect(t, fakeACP(t, "answers").at("unheard-of", "").run(), "setup/unknown_model")
}

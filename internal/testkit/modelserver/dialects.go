package modelserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// object is JSON on its way out.
type object map[string]any

func (o object) String() string {
	encoded, _ := json.Marshal(o) // plain data always encodes
	return string(encoded)
}

func writeEvent(w io.Writer, name string, data object) {
	data["type"] = name
	_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, data)
}

func writeMessages(w io.Writer, id string, r Request, turn Turn) {
	block, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": turn.text}
	stop := "end_turn"
	if tool, input := messagesTool(r, turn); tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": input}, "tool_use"
	}
	writeEvent(w, "message_start", object{"message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": r.Model, "content": []object{},
		"usage": object{"input_tokens": InputTokens, "output_tokens": 1},
	}})
	writeEvent(w, "content_block_start", object{"index": 0, "content_block": block})
	writeEvent(w, "content_block_delta", object{"index": 0, "delta": delta})
	writeEvent(w, "content_block_stop", object{"index": 0})
	writeEvent(w, "message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}})
	writeEvent(w, "message_stop", object{})
}

func messagesTool(r Request, turn Turn) (name, input string) {
	openCode := r.Offers("read") // Claude Code's tools have capitals
	switch {
	case turn.kind == answer && r.Schema != "":
		return "StructuredOutput", turn.text
	case turn.kind == callTool:
		return turn.tool, turn.text
	case turn.kind == shell && openCode:
		return "bash", object{"command": turn.text, "description": "Run a command"}.String()
	case turn.kind == shell:
		return "Bash", object{"command": turn.text}.String()
	case turn.kind == writeFile && openCode:
		return "write", object{"filePath": turn.path, "content": turn.text}.String()
	case turn.kind == writeFile:
		return "Write", object{"file_path": turn.path, "content": turn.text}.String()
	}
	return "", ""
}

func writeResponses(w io.Writer, id string, _ Request, turn Turn) {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": turn.text}}}
	switch turn.kind {
	case shell:
		item = object{"type": "function_call", "call_id": "call_" + id, "name": "exec_command", "arguments": object{"cmd": turn.text}.String()}
	case writeFile:
		added := "+" + strings.ReplaceAll(strings.TrimSuffix(turn.text, "\n"), "\n", "\n+")
		patch := fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n%s\n*** End Patch\n", turn.path, added)
		item = object{"type": "custom_tool_call", "call_id": "call_" + id, "name": "apply_patch", "input": patch}
	}
	writeEvent(w, "response.output_item.done", object{"item": item})
	writeEvent(w, "response.completed", object{"response": object{
		"id":    "resp_" + id,
		"usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens},
	}})
}

func writeGemini(w io.Writer, _ string, _ Request, turn Turn) {
	part := object{"text": turn.text}
	switch turn.kind {
	case shell:
		part = object{"functionCall": object{"name": "run_shell_command", "args": object{"command": turn.text}}}
	case writeFile:
		part = object{"functionCall": object{"name": "write_file", "args": object{"file_path": turn.path, "content": turn.text}}}
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\n", object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens},
	})
}

func writeError(w http.ResponseWriter, api API, turn Turn) {
	types := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 403: "permission_error",
		404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error",
	}
	detail := object{"type": cmp.Or(types[turn.status], "api_error"), "message": turn.text}
	switch {
	case api == GenerateContent:
		detail["code"] = turn.status
	case turn.resetAt.IsZero():
	case api == Responses:
		detail["type"], detail["resets_at"] = "usage_limit_reached", turn.resetAt.Unix()
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(turn.status)
	_, _ = fmt.Fprint(w, object{"type": "error", "error": detail})
}

// describeWindow sets the headers in which the Messages API reports on a subscription.
func describeWindow(header http.Header, turn Turn) {
	status, reset := "allowed", fmt.Sprint(turn.resetAt.Unix())
	if turn.kind == fail {
		status = "rejected"
	}
	values := map[string]string{
		"status": status, "overage-status": "rejected", "representative-claim": turn.window, "reset": reset,
	}
	if short, ok := map[string]string{"five_hour": "5h", "seven_day": "7d"}[turn.window]; ok {
		values[short+"-reset"], values[short+"-utilization"] = reset, fmt.Sprint(turn.used)
	}
	for name, value := range values {
		header.Set("anthropic-ratelimit-unified-"+name, value)
	}
}

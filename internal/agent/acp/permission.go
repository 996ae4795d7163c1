package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"pawl/internal/agent"
)

// toolCall is what a request for permission says of the call. Only its id is required.
type toolCall struct {
	ToolCallID sdk.ToolCallId
	Kind       sdk.ToolKind
	Title      string
	Content    []toolContent
	Locations  []struct{ Path string }
}

type toolContent struct{ Type string }

// names reports whether the call mentions a path. A shell command's title is its text.
func (c toolCall) names(path string) bool {
	for _, location := range c.Locations {
		if strings.HasPrefix(location.Path, path) {
			return true
		}
	}
	return strings.Contains(c.Title, path)
}

// serve answers the agent's requests. pawl offers it no files and no terminal.
func (t *transcript) serve(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	if method != sdk.ClientMethodSessionRequestPermission {
		return nil, sdk.NewMethodNotFound(method)
	}
	var request struct {
		Options  []sdk.PermissionOption
		ToolCall toolCall
	}
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, sdk.NewInvalidParams(err.Error())
	}
	// Never "always", which an agent may remember in the user's own settings.
	choice := sdk.PermissionOptionKindAllowOnce
	if !t.allows(request.ToolCall) {
		choice = sdk.PermissionOptionKindRejectOnce
	}
	chosen := slices.IndexFunc(request.Options, func(o sdk.PermissionOption) bool { return o.Kind == choice })
	if chosen < 0 || choice == sdk.PermissionOptionKindRejectOnce {
		t.locked(func() { t.denied = agent.WithName(t.denied, request.ToolCall.Title) })
		t.call.Tell(agent.Noted, "permission denied: "+request.ToolCall.Title)
	}
	if chosen < 0 {
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
	}
	selected := sdk.NewRequestPermissionOutcomeSelected(request.Options[chosen].OptionId)
	return sdk.RequestPermissionResponse{Outcome: selected}, nil
}

// allows keeps an agent off its own settings, and refuses a read-only role every call that is known
// to be more than a read. One of no kind may be a read. If it is not, its edits are never committed.
func (t *transcript) allows(call toolCall) bool {
	if !t.call.ReadOnly() {
		return !slices.ContainsFunc(t.ownSettings, call.names)
	}
	var announced sdk.ToolKind
	t.locked(func() { announced = t.kinds[call.ToolCallID] })
	switch cmp.Or(call.Kind, announced) {
	case sdk.ToolKindRead, sdk.ToolKindSearch, sdk.ToolKindThink:
		return true
	case "":
		return !slices.Contains(call.Content, toolContent{Type: "diff"})
	}
	return false
}

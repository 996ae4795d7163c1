// Package conformance tests that a configured agent, of any kind, can fill its roles.
package conformance

import (
	"context"
	"fmt"
	"io"
	"strings"

	"pawl/internal/agent"
	"pawl/internal/event"
)

// Result is one thing that was tested.
type Result struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
}

// pulsing is an agent whose process lives on between calls.
type pulsing interface {
	AwaitHeartbeat(ctx context.Context, call agent.Call) error
}

// Check sends a tiny real request for each role, twice under one key. It writes
// to base.Dir, which must be a scratch workspace. A role whose first request
// fails is not tested further.
func Check(ctx context.Context, a agent.Agent, roles []event.Role, base agent.Call) []Result {
	if err := seed(base.Dir); err != nil {
		return []Result{{Name: "the scratch workspace", Detail: err.Error()}}
	}
	var results []Result
	var answered *agent.Call
	for _, role := range roles {
		call := request(role, listening(base))
		tested := checkRole(ctx, a, call)
		results = append(results, tested...)
		if ctx.Err() != nil {
			return results
		}
		if len(tested) > 1 && tested[1].Passed {
			answered = &call
		}
	}
	if process, ok := a.(pulsing); ok && answered != nil {
		results = append(results, checkHeartbeat(ctx, process, *answered))
	}
	return results
}

// listening fills in the receivers that the caller has no use for.
func listening(call agent.Call) agent.Call {
	if call.Stream == nil {
		call.Stream = io.Discard
	}
	if call.Report == nil {
		call.Report = func(agent.Activity) {}
	}
	if call.Save == nil {
		call.Save = func(agent.Checkpoint) {}
	}
	return call
}

func checkRole(ctx context.Context, a agent.Agent, call agent.Call) []Result {
	name := func(what string) string { return fmt.Sprintf("%s %s", call.Role, what) }
	before, err := fingerprint(call.Dir)
	if err != nil {
		return []Result{{Name: name("workspace"), Detail: err.Error()}}
	}
	first := a.Call(ctx, call)
	results := []Result{judge(name("answers"), call, first)}
	if !results[0].Passed {
		return results
	}
	call.Restart++
	second := a.Call(ctx, call)
	results = append(results, judge(name("takes the same key twice"), call, second))

	changed, err := changedSince(before, call.Dir, append(first.Artifacts, second.Artifacts...))
	files := "no file changed"
	if len(changed) > 0 {
		files = "changed " + agent.Clip(strings.Join(changed, ", "), 500)
	}
	switch {
	case err != nil:
		results = append(results, Result{Name: name("workspace"), Detail: err.Error()})
	case call.ReadOnly():
		results = append(results, Result{name("leaves files alone"), len(changed) == 0, files})
	default:
		results[0].Detail += "; " + files
	}
	return results
}

// judge passes any verdict that the role may give, except that a builder must
// not fail a task this small.
func judge(name string, call agent.Call, outcome agent.Outcome) Result {
	reply := outcome.Reply
	result := Result{Name: name, Detail: strings.Trim(string(reply.Verdict)+": "+reply.Summary, ": ")}
	switch fault := outcome.Fault; {
	case fault != nil:
		result.Detail = strings.TrimSuffix(fmt.Sprintf("%s: %s; %s", fault.Code, fault.Message, fault.Fix), "; ")
	case call.Role == event.Builder && len(outcome.Denied) > 0 && !greeted(call.Dir):
		result.Detail = "its own permissions denied " + strings.Join(outcome.Denied, ", ")
	case call.Role == event.Builder:
		result.Passed = reply.Verdict == event.Built || reply.Verdict == event.NoVerdict && greeted(call.Dir)
	default:
		result.Passed = reply.Verdict != event.NoVerdict
	}
	return result
}

func checkHeartbeat(ctx context.Context, process pulsing, call agent.Call) Result {
	result, report := Result{Name: "keeps up its heartbeat", Passed: true}, call.Report
	call.Report = func(activity agent.Activity) {
		if activity.Kind == agent.Heartbeat {
			result.Detail = activity.Text
		}
		report(activity)
	}
	if err := process.AwaitHeartbeat(ctx, call); err != nil {
		result.Passed, result.Detail = false, err.Error()
	}
	return result
}

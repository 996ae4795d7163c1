package fleet

import (
	"encoding/json"
	"fmt"
	"strings"

	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/prompt"
	"pawl/internal/step"
)

// The activities. A roll call has a queue of its own, so that a worker whose slots are full still answers.
const (
	// stepActivity takes a header and a payload that holds an order, and gives a report.
	stepActivity = "pawl-step"
	// rollCallActivity takes a header and the agents that the run needs.
	rollCallActivity = "pawl-roll-call"
)

func rollCallQueue(settings config.Fleet) string { return settings.TaskQueue + "/roll-call" }

// header is what a worker reads first. Its fields never change, so that a worker of any version can refuse.
type header struct {
	Version string `json:"version"`
	// Remote is the remote's name; see nameOf.
	Remote string `json:"remote"`
	Pace   pace   `json:"heartbeat_ns"`
}

// terms are the same for all of a run's steps.
type terms struct {
	Run event.RunID `json:"run"`
	// Settings hold no secret: references to the environment are expanded on the worker.
	Settings config.Config    `json:"settings"`
	Prompts  prompt.Overrides `json:"prompts,omitempty"`
}

// progress is what a step that is sent again goes on from.
type progress struct {
	// Edits is the commit on the step's ref; see editsRef.
	Edits gitid.Commit `json:"edits,omitempty"`
	// Answer is the agent's, if it has been paid for.
	Answer *json.RawMessage `json:"answer,omitempty"`
}

// order is one step for a worker.
type order struct {
	progress
	Terms terms    `json:"terms"`
	Job   step.Job `json:"job"`
}

// delivery is what came of an order.
type delivery struct {
	progress
	Result event.Result `json:"result"`
	// Work and Proposal are the commits that the result's output names, if any.
	Work     event.Change `json:"work,omitzero"`
	Proposal gitid.Commit `json:"proposal,omitempty"`
}

// report is an activity's result.
type report struct {
	Worker string `json:"worker"`
	// Payload holds a delivery.
	Payload    payload `json:"parcel"`
	Transcript []byte  `json:"transcript,omitempty"`
	Stream     []byte  `json:"stream,omitempty"`
}

// editsRef is where a step keeps what its agent edited, or "" if it edits nothing.
func editsRef(job *step.Job) gitid.Ref {
	switch refs := step.Refs(job.Run.Run); job.Kind {
	case event.StepBuild:
		return refs.Work(job.Task)
	case event.StepUpkeep:
		return refs.Upkeep(job.Key)
	}
	return ""
}

// activityID names one send of a key.
func activityID(key event.Key, send int) string { return fmt.Sprintf("%s.%d", key, send) }

func keyOf(activityID string) event.Key {
	key, _, _ := strings.Cut(activityID, ".")
	return event.Key(key)
}

// remotePrefix is what a run's refs on the remote start with.
func remotePrefix(run event.RunID) gitid.Ref { return gitid.Ref("refs/pawl-fleet/" + run + "/") }

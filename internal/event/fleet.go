package event

// Codes for a step that a fleet did not perform.
const (
	CodeFleetUnreachable  Code = "fleet_unreachable"
	CodeRemoteUnreachable Code = "remote_unreachable"
	CodeNoWorker          Code = "no_worker"
	CodeWorkerMismatch    Code = "worker_mismatch"
	CodeWorkerLost        Code = "worker_lost"
)

// StepTaken says which worker has a step that is under way.
type StepTaken struct {
	Key    Key    `json:"key"`
	Worker string `json:"worker"`
}

// Type names the fact.
func (*StepTaken) Type() Type { return "step.taken" }

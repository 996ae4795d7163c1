package view

import "slices"

// Health is how one part of the set-up stands.
type Health string

// The grades of health. Only Problem keeps a run from working.
const (
	Healthy Health = "ok"
	Warning Health = "warning"
	Problem Health = "problem"
)

// Finding is what `pawl doctor` found of one thing.
type Finding struct {
	Subject string `json:"name"`
	Health  Health `json:"status"`
	Detail  string `json:"detail"`
	Fix     string `json:"fix,omitempty"`
}

// Diagnosis is what `pawl doctor --json` prints.
type Diagnosis struct {
	OK       bool      `json:"ok"`
	Findings []Finding `json:"checks"`
}

// DiagnosisOf sums findings up.
func DiagnosisOf(findings ...Finding) Diagnosis {
	isProblem := func(f Finding) bool { return f.Health == Problem }
	return Diagnosis{OK: !slices.ContainsFunc(findings, isProblem), Findings: findings}
}

// Good is a finding that needs nothing done.
func Good(subject, detail string) Finding { return Finding{subject, Healthy, detail, ""} }

// Doubtful is a finding that stops no run.
func Doubtful(subject, detail, fix string) Finding { return Finding{subject, Warning, detail, fix} }

// Bad is a finding that must be mended before a run.
func Bad(subject, detail, fix string) Finding { return Finding{subject, Problem, detail, fix} }

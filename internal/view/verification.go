package view

import (
	"fmt"

	"pawl/internal/event"
	"pawl/internal/phrase"
)

// FlawKind says what is wrong with a run's record.
type FlawKind string

// The kinds of flaw.
const (
	LedgerDamaged    FlawKind = "ledger_damaged"
	ReceiptMissing   FlawKind = "receipt_missing"
	ReceiptChanged   FlawKind = "receipt_changed"
	CommitMissing    FlawKind = "commit_missing"
	CommitChanged    FlawKind = "commit_changed"
	CommitRepeated   FlawKind = "commit_repeated"
	CommitOffBranch  FlawKind = "commit_off_branch"
	CommitUnrecorded FlawKind = "commit_unrecorded"
)

// Flaw is one thing that does not match the ledger.
type Flaw struct {
	Kind FlawKind `json:"kind"`
	// File and Line are the ledger record that the flaw is about, if there is one.
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

// String gives the flaw as file:line: message.
func (f Flaw) String() string {
	return event.Finding{Path: f.File, Line: f.Line, Comment: f.Message}.String()
}

// Verification is what `pawl verify` looked at, and what it found.
type Verification struct {
	Run      event.RunID `json:"run"`
	Records  int         `json:"records"`
	Receipts int         `json:"receipts"`
	Commits  int         `json:"commits"`
	// Head is the last record's hash. A copy kept elsewhere shows whether the whole chain was rewritten.
	Head     string `json:"head"`
	Findings []Flaw `json:"findings"`
}

// Verdict sums the verification up.
func (v *Verification) Verdict() string {
	looked := fmt.Sprintf("%s, %s and %s",
		phrase.Count(v.Records, "record"), phrase.Count(v.Receipts, "receipt"), phrase.Count(v.Commits, "commit"))
	if len(v.Findings) > 0 {
		return fmt.Sprintf("Not verified: %s in %s.", phrase.Count(len(v.Findings), "finding"), looked)
	}
	return fmt.Sprintf("Run %s is intact: %s. The chain ends in %s.", v.Run, looked, v.Head)
}

// Package faults_test shows what the real binary does when agents, providers and pawl itself fail.
package faults_test

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/scene"
)

func TestMain(m *testing.M) { scene.Main(m) }

const (
	firstBuild  = "builder a/1 1"
	secondRung  = "builder a/1 2"
	withReviews = "roles: {builder: mine, reviewer: mine}"
	approve     = `if [ $PAWL_ROLE = reviewer ]; then echo '{"status": "approved"}'; exit; fi` + "\n"
)

// awaitDeath waits until none of the listed processes is left.
func awaitDeath(t *testing.T, pids string) {
	t.Helper()
	for field := range strings.FieldsSeq(pids) {
		pid, err := strconv.Atoi(field)
		if err != nil {
			t.Fatal(err)
		}
		harness.Eventually(t, "process "+field+" is dead", func() bool { return syscall.Kill(pid, 0) != nil })
	}
}

// awaitStatus waits until `pawl status` holds the text.
func awaitStatus(t *testing.T, p *scene.Project, text string) {
	t.Helper()
	harness.Eventually(t, "the status says "+text, func() bool {
		_, output := p.Start("status").End()
		return strings.Contains(output, text)
	})
}

// awaitLedger waits until the run's ledger holds the text.
func awaitLedger(t *testing.T, p *scene.Project, text string) {
	t.Helper()
	harness.Eventually(t, "the ledger holds "+text, func() bool {
		return p.Command("sh", "-c", `grep -qs "$0" .git/pawl/runs/*/ledger.ndjson`, text).Run() == nil
	})
}

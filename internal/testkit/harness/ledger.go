package harness

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"pawl/internal/ledger"
	"pawl/internal/project"
	"pawl/internal/runs"
)

// Ledger is a script command that links $WORK/ledger to the ledger of the
// repository's only run and $WORK/receipts to its receipts, for grep and await.
func Ledger(ts *testscript.TestScript, _ bool, _ []string) {
	work := ts.Getenv("WORK")
	runs, err := filepath.Glob(filepath.Join(work, "repo", ".git", "pawl", "runs", "*"))
	if ts.Check(err); len(runs) != 1 {
		ts.Fatalf("there are %d runs, want 1", len(runs))
	}
	ts.Check(os.Symlink(filepath.Join(runs[0], "ledger.ndjson"), filepath.Join(work, "ledger")))
	ts.Check(os.Symlink(filepath.Join(runs[0], "receipts"), filepath.Join(work, "receipts")))
}

// LatestRun gives the run that a command at the repository's root would act on.
func LatestRun(store ledger.Store) (ledger.Run, error) {
	return runs.Find(&project.Project{Store: store}, "")
}

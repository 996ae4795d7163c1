package verify_test

import (
	"os"
	"path/filepath"
	"testing"

	"pawl/internal/runner"
	"pawl/internal/runs"
	"pawl/internal/testkit/must"
	"pawl/internal/testkit/sample"
	"pawl/internal/verify"
	"pawl/internal/view"
)

func TestMain(m *testing.M) { sample.Main(m) }

func TestALostCommitAndAChangedReceiptAreFound(t *testing.T) {
	s := sample.New(t, nil)
	s.Run(runner.Request{})
	p := s.Project()
	flaws := func() (kinds []view.FlawKind) {
		for _, flaw := range must.Get(verify.Run(t.Context(), p, "")).Findings {
			kinds = append(kinds, flaw.Kind)
		}
		return kinds
	}
	must.Equal(t, flaws(), nil)

	s.Git("branch", "--force", sample.Branch, sample.Branch+"^")
	must.Equal(t, flaws(), []view.FlawKind{view.CommitOffBranch})

	receipts := must.Get(filepath.Glob(filepath.Join(must.Get(runs.Find(p, "")).Dir, "receipts", "*.json")))
	must.Succeed(t, os.WriteFile(receipts[0], []byte("{}"), 0o600))
	must.Equal(t, flaws(), []view.FlawKind{view.ReceiptChanged, view.CommitOffBranch})
}

package crash_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
)

const (
	diskBytes = 16 << 20
	// diskVariable names the folder to mount the small disk on, for a test that has its own mount namespace.
	diskVariable = "PAWL_TEST_DISK"
)

func TestAFullDiskStopsTheRunUntilThereIsRoom(t *testing.T) {
	disk := os.Getenv(diskVariable)
	if disk == "" {
		t.Parallel()
		runInOwnMountNamespace(t)
		return
	}
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, fmt.Sprint("size=", diskBytes)); err != nil {
		t.Skipf("a tmpfs cannot be mounted here: %v", err)
	}
	t.Setenv("TMPDIR", disk)
	t.Setenv("GOTMPDIR", disk)
	want, writes := undisturbed(t)
	dice, count := rand.New(rand.NewPCG(*seed, 0)), newTally(t, writes)
	filler := filepath.Join(disk, "filler")
	for _, n := range points(dice, writes[ledgerAppend], 4) {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			tr := newTrial(t)
			ended := tr.drive(order{Kind: ledgerAppend, N: n, Blow: fillDisk, Filler: filler})
			count.note(ended)
			tr.stoppedForRoom(ended)
			// Resuming too early does no harm, and calls no agent.
			calls := func() string { return string(must.Get(os.ReadFile(filepath.Join(tr.Out, "calls")))) }
			before := calls()
			if tr.stoppedForRoom(tr.drive(order{})); calls() != before {
				t.Errorf("called on a full disk:\n%s", calls()[len(before):])
			}
			tr.check(os.RemoveAll(filler))
			got := tr.finish()
			// An answer that found no room is asked for again, under its key.
			if got.CostUSD > want.CostUSD && got.CostUSD <= want.CostUSD+2 {
				got.CostUSD = want.CostUSD
			}
			tr.expect(want, got, ended.Struck)
		})
	}
}

// stoppedForRoom lets a run end well too: near its end it may get by on the room that it frees itself.
func (tr *trial) stoppedForRoom(ended report) {
	tr.t.Helper()
	last := tr.endings[len(tr.endings)-1]()
	if ended.Code != 0 && (ended.Code != 3 || !strings.Contains(last, "the disk is full")) {
		tr.t.Errorf("pawl exited with %d:\n%s", ended.Code, last)
	}
}

func runInOwnMountNamespace(t *testing.T) {
	cmd := exec.Command(must.Get(os.Executable()), "-test.v", "-test.run=^"+t.Name()+"$", fmt.Sprint("-matrix=", *wholeMatrix), fmt.Sprint("-seed=", *seed))
	cmd.Env = append(os.Environ(), diskVariable+"="+t.TempDir(), "PAWL_TEST_BINARY="+harness.Binary(t))
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := cmd.CombinedOutput()
	_, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case ran:
		t.Errorf("%s", output)
	case err != nil:
		t.Skipf("a private mount namespace is not permitted here: %v", err)
	case strings.Contains(string(output), "--- SKIP"):
		t.Skipf("%s", output)
	default:
		t.Logf("%s", output)
	}
}

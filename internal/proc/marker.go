package proc

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"syscall"
	"time"
)

// pollInterval paces the waits for things that send no signal.
const pollInterval = 5 * time.Millisecond

// killPatience bounds the wait for a process that SIGKILL does not end: one
// stuck in the kernel, or another user's.
const killPatience = 2 * time.Second

// marker is a random number that a warden stamps on its commands, so that their
// descendants can be told from every other process, even once the warden is dead.
type marker uint64

// newMarker leaves room above the marker for any commandID.
func newMarker() marker { return marker(1<<62 | rand.Uint64()>>3) }

func (m marker) String() string { return fmt.Sprintf("%X", uint64(m)) }

func parseMarker(text string) (m marker, ok bool) {
	n, err := strconv.ParseUint(text, 16, 64)
	return marker(n), err == nil && n>>62 == 1
}

// assignment starts the variable that holds a command's id. The marker is in its
// name so that a pawl run under another keeps both.
func (m marker) assignment() string { return "PAWL_WARDEN_" + m.String() + "=" }

// commandOf returns the command that a process descends from, or 0.
func (m marker) commandOf(pid int) commandID {
	if id := m.stampOf(pid); id != 0 {
		return id
	}
	_, rest, _ := bytes.Cut(environOf(pid), []byte(m.assignment()))
	value, _, _ := bytes.Cut(rest, []byte{0})
	id, _ := strconv.ParseUint(string(value), 10, 32)
	return commandID(id)
}

// killSurvivors ends every process that bears the marker or that the record
// from the warden's lock file names, and their descendants.
func (m marker) killSurvivors(ctx context.Context, record []byte) error {
	holder, known, _ := parseLockRecord(record)
	if holder != m {
		known = nil
	}
	deadline := time.Now().Add(killPatience)
	for {
		table := processTable()
		delete(table, os.Getpid())
		for pid, info := range table {
			if m.commandOf(pid) != 0 {
				known = append(known, identity{pid, info.born})
			}
		}
		known = withDescendants(known, table)
		var living []int
		for _, p := range known {
			if !table[p.pid].dead {
				living = append(living, p.pid)
			}
			_ = syscall.Kill(p.pid, syscall.SIGKILL)
		}
		if len(living) == 0 {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("cannot end the processes %v that an earlier run left; end them and try again", living)
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pollInterval):
		return nil
	}
}

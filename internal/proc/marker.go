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

// marker is a supervisor's random number. Its commands and their descendants bear
// it, with the command's id, in their environment and on Linux in a stamp too. It
// tells them from every other process when their reaper has been killed.
type marker uint64

// commandID numbers a supervisor's commands from 1.
type commandID uint32

// anyCommand stands for all of a supervisor's commands.
const anyCommand commandID = 0

// newMarker leaves room above the marker for any commandID.
func newMarker() marker { return marker(1<<62 | rand.Uint64()>>3) }

func (m marker) String() string { return fmt.Sprintf("%X", uint64(m)) }

func parseMarker(text string) (m marker, ok bool) {
	n, err := strconv.ParseUint(text, 16, 64)
	return marker(n), err == nil && n>>62 == 1
}

// prefix starts the variable that holds a command's id. The marker is in its
// name so that a pawl run under another keeps both.
func (m marker) prefix() string { return "PAWL_REAPER_" + m.String() + "=" }

func (m marker) variable(id commandID) string { return m.prefix() + fmt.Sprint(id) }

// commandOf returns the command that a process descends from, or 0.
func (m marker) commandOf(pid int) commandID {
	if id := m.stampOf(pid); id != 0 {
		return id
	}
	_, rest, _ := bytes.Cut(environOf(pid), []byte(m.prefix()))
	value, _, _ := bytes.Cut(rest, []byte{0})
	id, _ := strconv.ParseUint(string(value), 10, 32)
	return commandID(id)
}

// killSurvivors ends the processes of a command, or of anyCommand, that no reaper
// looks after: those that bear the marker or are in a census, and their descendants.
func (m marker) killSurvivors(ctx context.Context, lockPath string, id commandID) error {
	known := readCensus(lockPath, id)
	deadline := time.Now().Add(killPatience)
	for {
		table := processTable()
		delete(table, os.Getpid())
		for pid, info := range table {
			owner := m.commandOf(pid)
			if owner != 0 && (owner == id || id == anyCommand) {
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
		if err := awaitNextPoll(ctx); err != nil {
			return err
		}
	}
}

func awaitNextPoll(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pollInterval):
		return nil
	}
}

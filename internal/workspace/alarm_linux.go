package workspace

import (
	"encoding/binary"
	"errors"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// Each watch fires once, so a busy agent cannot flood the queue.
const alarmEvents = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE |
	unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_ONESHOT

// alarm learns from the kernel whether anything was written in a workspace's
// folders, at a cost that does not grow with the number of files.
type alarm struct {
	mu      sync.Mutex
	fd      int
	watched map[int32]*Workspace
	quiet   map[*Workspace]bool
}

// arm starts listening afresh. If it cannot, the workspace is never silent.
func (a *alarm) arm(w *Workspace, folders []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.watched == nil {
		fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
		if err != nil {
			return
		}
		a.fd, a.watched, a.quiet = fd, map[int32]*Workspace{}, map[*Workspace]bool{}
	}
	a.listen()
	delete(a.quiet, w)
	for _, folder := range folders {
		watch, err := unix.InotifyAddWatch(a.fd, filepath.Join(w.Dir, folder), alarmEvents)
		if err != nil {
			return
		}
		a.watched[int32(watch)] = w
	}
	a.quiet[w] = true
}

// silent reports whether nothing has happened since arm.
func (a *alarm) silent(w *Workspace) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.quiet[w] {
		a.listen()
	}
	return a.quiet[w]
}

func (a *alarm) listen() {
	var buffer [4096]byte
	for {
		size, err := unix.Read(a.fd, buffer[:])
		if err != nil {
			if !errors.Is(err, unix.EAGAIN) {
				clear(a.quiet)
			}
			return
		}
		// An event is a watch, a mask, a cookie, and the length of the name that follows.
		for events := buffer[:size]; len(events) > 0; events = events[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(events[12:]):] {
			watch, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			if mask&unix.IN_Q_OVERFLOW != 0 {
				clear(a.quiet)
			}
			delete(a.quiet, a.watched[watch])
			delete(a.watched, watch)
		}
	}
}

func (a *alarm) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.watched != nil {
		_ = unix.Close(a.fd)
	}
	a.watched, a.quiet = nil, nil
}

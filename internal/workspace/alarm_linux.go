package workspace

import (
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Each watch fires once, so a busy agent cannot flood the queue.
const alarmEvents = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE |
	unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_ONESHOT

// mostWatches leaves the user's editor and test runners three quarters of what the system allows.
var mostWatches = sync.OnceValue(func() int {
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	allowed, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return allowed / 4
})

// alarm learns from the kernel which of a workspace's folders were written in,
// at a cost that does not grow with the number of files.
type alarm struct {
	mu      sync.Mutex
	fd      int
	watches map[int32]spot
}

// spot is a folder of a workspace.
type spot struct {
	workspace *Workspace
	folder    string
}

// arm starts listening to a folder, and reports whether it could. Call quiet first, to clear earlier news.
func (a *alarm) arm(w *Workspace, folder string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.watches == nil {
		fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
		if err != nil {
			return false
		}
		a.fd, a.watches = fd, map[int32]spot{}
	}
	delete(w.armed, folder)
	if len(a.watches) >= mostWatches() {
		return false
	}
	watch, err := unix.InotifyAddWatch(a.fd, filepath.Join(w.Dir, folder), alarmEvents)
	if err != nil {
		return false
	}
	a.ring(int32(watch)) // it may have been armed under another name
	a.watches[int32(watch)], w.armed[folder] = spot{w, folder}, true
	return true
}

// disarm takes a folder for one that was written in.
func (a *alarm) disarm(w *Workspace, folder string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(w.armed, folder)
}

// quiet gives the folders in which nothing has happened since they were armed.
func (a *alarm) quiet(w *Workspace) map[string]bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.watches == nil {
		return nil
	}
	a.listen()
	return maps.Clone(w.armed)
}

func (a *alarm) listen() {
	var buffer [4096]byte
	for {
		size, err := unix.Read(a.fd, buffer[:])
		if err != nil {
			if !errors.Is(err, unix.EAGAIN) {
				a.ringAll()
			}
			return
		}
		// An event is a watch, a mask, a cookie, and the length of the name that follows.
		for events := buffer[:size]; len(events) > 0; events = events[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(events[12:]):] {
			if mask := binary.NativeEndian.Uint32(events[4:]); mask&unix.IN_Q_OVERFLOW != 0 {
				a.ringAll()
			}
			a.ring(int32(binary.NativeEndian.Uint32(events)))
		}
	}
}

func (a *alarm) ring(watch int32) {
	if at, ok := a.watches[watch]; ok {
		delete(at.workspace.armed, at.folder)
		delete(a.watches, watch)
	}
}

func (a *alarm) ringAll() {
	for watch := range a.watches {
		a.ring(watch)
	}
}

func (a *alarm) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.watches != nil {
		a.ringAll()
		_ = unix.Close(a.fd)
	}
	a.watches = nil
}

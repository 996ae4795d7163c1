package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"pawl/internal/proc"
)

const (
	socketDirPrefix = "pawl-control-"
	maxRequestBytes = 16 << 20
	requestPatience = 5 * time.Second

	// maxSocketParentBytes leaves room for the rest of a socket's path, which may have 104 bytes on macOS.
	maxSocketParentBytes = 66
)

// Control takes requests for a live run from other processes of the same user.
type Control struct {
	// Socket is in a private folder of its own: a path under the git directory
	// could be longer than a socket's may be.
	Socket   string
	listener *net.UnixListener
	serving  sync.WaitGroup
}

type controlReply struct {
	Error string `json:"error,omitempty"`
}

// Listen serves each request with handle, one at a time, unless admit refuses the process that sent it.
func Listen[Request any](admit func(pids ...int) error, handle func(Request) error) (*Control, error) {
	dir, err := makeSocketDir()
	if err != nil {
		return nil, err
	}
	c := &Control{Socket: filepath.Join(dir, "socket")}
	if c.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: c.Socket}); err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	c.serving.Go(func() {
		for {
			conn, err := c.listener.AcceptUnix()
			if err != nil {
				return
			}
			serve(conn, admit, handle)
		}
	})
	return c, nil
}

// makeSocketDir tries several places, since a pawl that runs as another's check may not write to them all.
func makeSocketDir() (dir string, err error) {
	for _, parent := range []string{os.Getenv("XDG_RUNTIME_DIR"), os.TempDir(), "/tmp", "/var/tmp"} {
		if parent == "" || len(parent) > maxSocketParentBytes {
			continue
		}
		if dir, err = os.MkdirTemp(parent, socketDirPrefix); err == nil {
			break
		}
	}
	return dir, err
}

func serve[Request any](conn *net.UnixConn, admit func(pids ...int) error, handle func(Request) error) {
	defer func() { _ = conn.Close() }()
	_ = conn.SetReadDeadline(time.Now().Add(requestPatience))
	var request Request
	err := json.NewDecoder(io.LimitReader(conn, maxRequestBytes)).Decode(&request)
	var sender []int
	if err == nil {
		sender, err = proc.UnixPeer(conn)
	}
	if err == nil {
		err = admit(sender...)
	}
	if err == nil {
		err = handle(request)
	}
	var reply controlReply
	if err != nil {
		reply.Error = cmp.Or(err.Error(), "refused")
	}
	_ = json.NewEncoder(conn).Encode(reply)
}

// Close stops serving and removes the socket.
func (c *Control) Close() {
	_ = c.listener.Close()
	c.serving.Wait()
	RemoveSocket(c.Socket)
}

// RemoveSocket clears away the socket of a process that has ended.
func RemoveSocket(socket string) {
	if dir := filepath.Dir(socket); strings.HasPrefix(filepath.Base(dir), socketDirPrefix) {
		_ = os.Remove(socket)
		_ = os.Remove(dir)
	}
}

// ErrUnreachable is returned when no process listens on the socket, so nothing was sent.
var ErrUnreachable = errors.New("the process that holds the run takes no commands yet")

// Send gives a request to the process that holds a run, and waits until it is stored.
func Send[Request any](socket string, request Request) error {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return ErrUnreachable
	}
	defer func() { _ = conn.Close() }()
	var reply controlReply
	if err := json.NewEncoder(conn).Encode(request); err != nil {
		return err
	}
	if err := json.NewDecoder(conn).Decode(&reply); err != nil {
		unanswered := errors.New("the run ended before it answered; `pawl log` shows whether it took the command")
		return errors.Join(unanswered, err)
	}
	switch reply.Error {
	case "":
		return nil
	case ErrEnded.Error():
		return ErrEnded
	}
	return errors.New(reply.Error)
}

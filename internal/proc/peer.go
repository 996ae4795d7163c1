package proc

import (
	"errors"
	"net"
)

// ErrPeerGone is returned for a connection that its other end has closed, so that its process is not known.
var ErrPeerGone = errors.New("the sender hung up before it was identified")

// UnixPeer returns the process at the other end of a connection. That is none
// if it lies outside pawl's container, which no descendant of pawl does.
func UnixPeer(conn *net.UnixConn) ([]int, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	var pid int
	var peerErr error
	err = raw.Control(func(fd uintptr) { pid, peerErr = socketPeer(int(fd)) })
	if err := errors.Join(err, peerErr); err != nil || pid == 0 {
		return nil, err
	}
	return []int{pid}, nil
}

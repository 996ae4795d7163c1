package proc

import (
	"context"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func socketPeer(fd int) (pid int, err error) {
	return unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
}

// LoopbackPeers returns the user's processes that hold the client's end of a TCP connection over IPv4.
func LoopbackPeers(ctx context.Context, client, _ netip.AddrPort) ([]int, error) {
	var listed strings.Builder
	lsof := []string{"/usr/sbin/lsof", "-n", "-P", "-t", "-iTCP@" + client.String()}
	if _, err := Run(ctx, Direct, Command{Args: lsof, Stdout: &listed, Timeout: 30 * time.Second}); err != nil {
		return nil, err
	}
	// lsof lists both ends.
	holders := numbers(strings.Fields(listed.String()))
	return slices.DeleteFunc(holders, func(pid int) bool { return pid == os.Getpid() }), nil
}

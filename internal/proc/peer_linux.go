package proc

import (
	"context"
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func socketPeer(fd int) (pid int, err error) {
	credentials, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(credentials.Pid), nil
}

// LoopbackPeers returns the user's processes that hold the client's end of a TCP connection over IPv4.
func LoopbackPeers(_ context.Context, client, server netip.AddrPort) ([]int, error) {
	inode := socketInode(client, server)
	socket := "socket:[" + inode + "]"
	holders := slices.DeleteFunc(allProcesses(), func(pid int) bool {
		return !slices.ContainsFunc(numbersIn(procPath(pid, "fd")), func(fd int) bool {
			target, _ := os.Readlink(procPath(pid, "fd", strconv.Itoa(fd)))
			return target == socket
		})
	})
	// A socket that has been closed stays listed for a while, with inode 0.
	if len(holders) == 0 && (inode == "0" || socketInode(client, server) != inode) {
		return nil, ErrPeerGone
	}
	return holders, nil
}

// socketInode looks a connection up in the kernel's tables, and gives "" if they lack it.
func socketInode(local, remote netip.AddrPort) string {
	const localField, remoteField, inodeField = 1, 2, 9
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		data, _ := os.ReadFile(table) // there is no second table without IPv6
		for line := range strings.Lines(string(data)) {
			fields := strings.Fields(line)
			// In the second table, an IPv4 address is the end of an IPv6 one.
			if len(fields) > inodeField &&
				strings.HasSuffix(fields[localField], tableAddress(local)) &&
				strings.HasSuffix(fields[remoteField], tableAddress(remote)) {
				return fields[inodeField]
			}
		}
	}
	return ""
}

func tableAddress(address netip.AddrPort) string {
	return fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(address.Addr().Unmap().AsSlice()), address.Port())
}

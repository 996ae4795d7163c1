package proc

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
)

// commandID numbers a warden's commands from 1.
type commandID uint32

type verb uint8

const (
	verbStart verb = iota // three descriptors travel with it
	verbStop
	verbSweep
	verbEnd
)

// request goes from pawl to the warden.
type request struct {
	Verb     verb
	ID       commandID
	Program  program
	Confined bool
	Sandbox  Sandbox
}

// report goes from the warden to pawl: an answer to verbStart or verbSweep, or
// a command's end.
type report struct {
	Verb    verb
	ID      commandID
	Exit    Exit
	Errno   syscall.Errno // exec failed
	Problem string        // something else failed
}

// wire is one end of the socket between pawl and its warden. It speaks gob
// because arguments and variables need not be UTF-8.
type wire[Out, In request | report] struct {
	conn     *net.UnixConn
	decoder  *gob.Decoder
	control  []byte
	received []uintptr

	sending sync.Mutex
	encoder *gob.Encoder
	encoded bytes.Buffer
}

// socketPair holds the fork lock so that no other child inherits an end.
func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket"), nil
}

// newWire takes over socket.
func newWire[Out, In request | report](socket *os.File) (*wire[Out, In], error) {
	defer closeFiles(socket)
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	w := &wire[Out, In]{conn: conn.(*net.UnixConn), control: make([]byte, 1024)}
	w.encoder, w.decoder = gob.NewEncoder(&w.encoded), gob.NewDecoder(w)
	return w, nil
}

func (w *wire[Out, In]) send(message Out, fds ...uintptr) error {
	w.sending.Lock()
	defer w.sending.Unlock()
	w.encoded.Reset()
	if err := w.encoder.Encode(message); err != nil {
		return err
	}
	var rights []byte
	if len(fds) > 0 {
		rights = syscall.UnixRights(int(fds[0]), int(fds[1]), int(fds[2]))
	}
	n, _, err := w.conn.WriteMsgUnix(w.encoded.Bytes(), rights, nil)
	if err == nil && n < w.encoded.Len() {
		_, err = w.conn.Write(w.encoded.Bytes()[n:])
	}
	return err
}

func (w *wire[Out, In]) receive() (message In, err error) {
	err = w.decoder.Decode(&message)
	return message, err
}

// Read feeds the decoder, and queues the descriptors that come with the bytes.
func (w *wire[Out, In]) Read(p []byte) (int, error) {
	n, controlSize, _, _, err := w.conn.ReadMsgUnix(p, w.control)
	if err != nil {
		return 0, err
	}
	if n == 0 {
		return 0, io.EOF
	}
	messages, err := syscall.ParseSocketControlMessage(w.control[:controlSize])
	for _, message := range messages {
		fds, _ := syscall.ParseUnixRights(&message) // a lack shows in takeStdio
		for _, fd := range fds {
			w.received = append(w.received, uintptr(fd))
		}
	}
	return n, err
}

// takeStdio returns the descriptors of the start request just received.
func (w *wire[Out, In]) takeStdio() ([]uintptr, error) {
	if len(w.received) < 3 {
		return nil, errors.New("a command's streams did not arrive")
	}
	fds := w.received[:3:3]
	w.received = w.received[3:]
	return fds, nil
}

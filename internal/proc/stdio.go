package proc

import (
	"errors"
	"io"
	"os"
	"reflect"
	"sync"
	"syscall"
	"time"
)

// maxPipeBytes is the most that a pipe holds under default limits.
const maxPipeBytes = 1 << 20

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// stdio connects a command's reader and writers to three file descriptors.
type stdio struct {
	child   [3]*os.File
	lent    []*os.File // opened only for the child
	input   *os.File
	source  io.Reader
	outputs []output
	pumps   sync.WaitGroup
}

// output is a pipe and where its bytes go.
type output struct {
	pipe *os.File
	to   io.Writer
}

func openStdio(cmd Command) (*stdio, error) {
	s := &stdio{}
	var inErr, outErr, errErr error
	s.child[0], inErr = s.openInput(cmd.Stdin)
	s.child[1], outErr = s.openOutput(cmd.Stdout, cmd.Idle > 0)
	if reflect.ValueOf(&cmd.Stdout).Elem().Comparable() && cmd.Stdout == cmd.Stderr {
		s.child[2] = s.child[1]
	} else {
		s.child[2], errErr = s.openOutput(cmd.Stderr, cmd.Idle > 0)
	}
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		s.abandon()
		return nil, err
	}
	return s, nil
}

var devNull = sync.OnceValues(func() (*os.File, error) { return os.OpenFile(os.DevNull, os.O_RDWR, 0) })

func (s *stdio) openInput(from io.Reader) (*os.File, error) {
	if from == nil {
		return devNull()
	}
	if file, ok := from.(*os.File); ok {
		return file, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.lent, s.input, s.source = append(s.lent, r), w, from
	return r, nil
}

func (s *stdio) openOutput(to io.Writer, watched bool) (*os.File, error) {
	if file, ok := to.(*os.File); ok && !watched {
		return file, nil
	}
	if to == nil {
		if !watched {
			return devNull()
		}
		to = io.Discard
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.lent, s.outputs = append(s.lent, w), append(s.outputs, output{r, to})
	return w, nil
}

// descriptors returns the child's three, in blocking mode.
func (s *stdio) descriptors() []uintptr {
	return []uintptr{s.child[0].Fd(), s.child[1].Fd(), s.child[2].Fd()}
}

// abandon closes everything, for a command that did not start.
func (s *stdio) abandon() {
	closeFiles(s.lent...)
	closeFiles(s.input)
	for _, out := range s.outputs {
		closeFiles(out.pipe)
	}
}

// flow starts the copying, and calls active at each output.
func (s *stdio) flow(active func()) {
	closeFiles(s.lent...)
	if s.input != nil {
		go func() {
			_, _ = io.Copy(s.input, s.source) // a process need not read its input
			s.closeInput()
		}()
	}
	for _, out := range s.outputs {
		s.pumps.Go(func() { out.pump(active) })
	}
}

// closeInput also frees whoever feeds an io.Pipe that will not be read again.
func (s *stdio) closeInput() {
	closeFiles(s.input)
	if pipe, ok := s.source.(*io.PipeReader); ok {
		_ = pipe.Close()
	}
}

// finish delivers what an ended process wrote. It waits neither for the input's
// reader nor for the pipes' ends, which a daemon may hold open for ever.
func (s *stdio) finish() {
	s.closeInput()
	for _, out := range s.outputs {
		_ = out.pipe.SetReadDeadline(time.Unix(1, 0)) // fails if the pump is already done
	}
	s.pumps.Wait()
}

// pump goes on after a failed write, so that the process is never left blocked.
func (o output) pump(active func()) {
	defer closeFiles(o.pipe)
	buffer := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	for {
		n, err := o.pipe.Read(buffer[:])
		if errors.Is(err, os.ErrDeadlineExceeded) {
			o.drain(buffer[:])
		}
		if err != nil {
			return
		}
		active()
		_, _ = o.to.Write(buffer[:n])
	}
}

// drain copies what the pipe holds now.
func (o output) drain(buffer []byte) {
	raw, err := o.pipe.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		for left := maxPipeBytes; left > 0; {
			n, _ := syscall.Read(int(fd), buffer)
			if n <= 0 {
				return
			}
			_, _ = o.to.Write(buffer[:n])
			left -= n
		}
	})
}

// closeFiles closes descriptors that buffer nothing. Nil and closed ones are fine.
func closeFiles(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

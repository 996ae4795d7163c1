package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"reflect"
	"sync"
	"syscall"
	"time"
)

// maxPipeBytes is the most that a pipe holds under default limits.
const maxPipeBytes = 1 << 20

// streams copies a command's input and output. os/exec would do that, but its
// Wait hangs on an input that blocks and on a daemon that holds the output open,
// and its WaitDelay drops what a slow writer has yet to take.
type streams struct {
	source    io.Reader
	input     io.WriteCloser // nil unless source has to be copied
	outputs   []output
	childEnds []*os.File // of the outputs
	copying   sync.WaitGroup
}

// output is a pipe and where its bytes go.
type output struct {
	pipe *os.File
	to   io.Writer
}

// connect sets child's streams as cmd asks. The caller must then call startCopying or abandon.
func connect(child *exec.Cmd, cmd Command) (*streams, error) {
	s := &streams{source: cmd.Stdin}
	var inErr, outErr, errErr error
	if _, isFile := cmd.Stdin.(*os.File); isFile || cmd.Stdin == nil {
		child.Stdin = cmd.Stdin
	} else {
		s.input, inErr = child.StdinPipe()
	}
	child.Stdout, outErr = s.addOutput(cmd.Stdout, cmd.Idle > 0)
	if reflect.ValueOf(&cmd.Stdout).Elem().Comparable() && cmd.Stdout == cmd.Stderr {
		child.Stderr = child.Stdout
	} else {
		child.Stderr, errErr = s.addOutput(cmd.Stderr, cmd.Idle > 0)
	}
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		s.abandon()
		return nil, err
	}
	return s, nil
}

// addOutput returns what the child is to write to: a file, or nil. Watched output always passes through a pipe.
func (s *streams) addOutput(to io.Writer, watched bool) (io.Writer, error) {
	if _, isFile := to.(*os.File); (isFile || to == nil) && !watched {
		return to, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if to == nil {
		to = io.Discard
	}
	s.outputs = append(s.outputs, output{r, to})
	s.childEnds = append(s.childEnds, w)
	return w, nil
}

// abandon closes the pipes of a command that did not start.
func (s *streams) abandon() {
	closeFiles(s.childEnds...)
	for _, out := range s.outputs {
		closeFiles(out.pipe)
	}
}

// startCopying calls active at each output.
func (s *streams) startCopying(active func()) {
	closeFiles(s.childEnds...)
	if s.input != nil {
		go func() {
			_, _ = io.Copy(s.input, s.source) // a process need not read its input
			_ = s.input.Close()
			s.releaseSource()
		}()
	}
	for _, out := range s.outputs {
		s.copying.Go(func() { out.copy(active) })
	}
}

// releaseSource frees whoever feeds an io.Pipe that will not be read again.
func (s *streams) releaseSource() {
	if pipe, ok := s.source.(*io.PipeReader); ok {
		_ = pipe.Close()
	}
}

// finish delivers what an ended process wrote. It waits neither for the input's
// reader nor for the pipes' ends, which a daemon may hold open for ever.
func (s *streams) finish() {
	s.releaseSource()
	for _, out := range s.outputs {
		_ = out.pipe.SetReadDeadline(time.Unix(1, 0)) // fails if the copy is already done
	}
	s.copying.Wait()
}

// copy goes on after a failed write, so that the process is never left blocked.
func (o output) copy(active func()) {
	defer closeFiles(o.pipe)
	buffer := make([]byte, 32<<10)
	for {
		n, err := o.pipe.Read(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			o.drain(buffer)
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

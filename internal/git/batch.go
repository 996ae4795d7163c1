package git

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"pawl/internal/proc"
)

// A request of this size fits any pipe, so writing it cannot block.
const pipeCapacity = 4096

var errClosed = errors.New("the repository is closed")

// batch is a git command that answers requests on its standard input. It is
// started on first use, and again after it has died.
type batch struct {
	call Call

	mu     sync.Mutex
	child  *child
	closed bool
}

type child struct {
	process proc.Process
	in, out *os.File
	replies *bufio.Reader
	stderr  *proc.Tail
	done    chan struct{}
}

func (r *Repo) newBatch(args ...string) *batch {
	return &batch{call: Call{Dir: r.home(), Args: args}}
}

// ask sends a request and has read consume the whole reply. An error from read ends the child.
func (b *batch) ask(ctx context.Context, request string, read func(*bufio.Reader) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for ctx.Err() == nil {
		reused := b.child != nil
		if err := b.start(); err != nil {
			return err
		}
		answered, err := b.child.exchange(ctx, request, read)
		if err == nil {
			return nil
		}
		failure := b.stop()
		if ctx.Err() != nil || reused && !answered {
			continue
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return failure
		}
		return err
	}
	return ctx.Err()
}

func (b *batch) start() error {
	if b.closed {
		return errClosed
	}
	if b.child != nil {
		return nil
	}
	stdin, in, err := os.Pipe()
	if err != nil {
		return err
	}
	out, stdout, err := os.Pipe()
	if err != nil {
		closeAll(stdin, in)
		return err
	}
	c := &child{
		in: in, out: out, replies: bufio.NewReaderSize(out, 64<<10),
		stderr: proc.NewTail(stderrLimit), done: make(chan struct{}),
	}
	cmd := b.call.command()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, c.stderr
	if c.process, err = proc.Direct.Start(context.Background(), cmd); err != nil {
		closeAll(stdin, in, out, stdout)
		return startError(err)
	}
	go func() {
		c.process.Wait()
		closeAll(stdin, stdout)
		close(c.done)
	}()
	b.child = c
	return nil
}

func (c *child) exchange(
	ctx context.Context, request string, read func(*bufio.Reader) error,
) (answered bool, err error) {
	defer context.AfterFunc(ctx, c.process.Stop)()
	// A failed write shows as a missing reply.
	send := func() { _, _ = c.in.WriteString(request) }
	if len(request) <= pipeCapacity {
		send()
	} else {
		go send()
	}
	if _, err := c.replies.Peek(1); err != nil {
		return false, err
	}
	return true, read(c.replies)
}

// stop ends the child by closing its pipes, and describes how it ended.
func (b *batch) stop() error {
	c := b.child
	b.child = nil
	closeAll(c.in, c.out)
	<-c.done
	return &commandError{command: b.call.Args[0], exit: c.process.Wait(), stderr: c.stderr.String()}
}

func (b *batch) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	if b.child != nil {
		_ = b.stop() // every request has had its answer
	}
}

func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}

func readLine(replies *bufio.Reader) (string, error) {
	line, err := replies.ReadString('\n')
	return strings.TrimSuffix(line, "\n"), err
}

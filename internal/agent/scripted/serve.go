package scripted

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"
	"time"

	"pawl/internal/agent"
	"pawl/internal/agent/ndjson/wire"
	"pawl/internal/event"
	"pawl/internal/plan"
	"pawl/internal/proc"
)

// Serve replays a fixture as an ndjson agent, in the current folder, until in
// or ctx ends. It takes its role and its heartbeat from the environment.
func Serve(ctx context.Context, fixture string, in io.Reader, out io.Writer) error {
	rules, err := load(fixture)
	if err != nil {
		return err
	}
	s := &server{
		script: &script{file: fixture, rules: rules},
		out:    out,
		identity: wire.Identity{
			Type: wire.TypeOf(cmp.Or(event.Role(os.Getenv("PAWL_ROLE")), event.Builder)),
			ID:   "scripted-" + strconv.Itoa(os.Getpid()),
		},
		started: time.Now(),
		meter:   newMeter(),
	}
	s.active = s.started
	s.beat(wire.Ready)
	return s.loop(ctx, in)
}

type server struct {
	script   *script
	identity wire.Identity
	started  time.Time

	mu     sync.Mutex
	out    io.Writer
	meter  meter
	active time.Time
	last   wire.Heartbeat
}

func (s *server) loop(ctx context.Context, in io.Reader) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error, 1)
	var working sync.Mutex
	go func() { ended <- s.answerAll(ctx, in, &working) }()
	ticker := time.NewTicker(heartbeatInterval())
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			s.beat("")
		case err := <-ended:
			s.beat(wire.Stopping)
			return err
		case <-ctx.Done():
			// A read cannot be interrupted, but a command in progress is waited for.
			working.Lock()
			defer working.Unlock()
			s.beat(wire.Stopping)
			return nil
		}
	}
}

func heartbeatInterval() time.Duration {
	if interval, err := time.ParseDuration(os.Getenv(wire.HeartbeatEnv) + "s"); err == nil && interval > 0 {
		return interval
	}
	return wire.DefaultHeartbeat
}

func (s *server) answerAll(ctx context.Context, in io.Reader, working sync.Locker) error {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, wire.MaxLineBytes+1)
	for scanner.Scan() && ctx.Err() == nil {
		message, err := wire.Parse(scanner.Bytes())
		if err != nil {
			return fmt.Errorf("received %w", err)
		}
		command, ok := message.(*wire.Command)
		if !ok {
			return fmt.Errorf("received a message that is not a command: %.80q", scanner.Bytes())
		}
		working.Lock()
		err = s.answer(ctx, command)
		working.Unlock()
		if err != nil {
			return err
		}
	}
	return scanner.Err()
}

func (s *server) answer(ctx context.Context, command *wire.Command) error {
	call, err := command.Call()
	if err != nil {
		return fmt.Errorf("read the command's inputs: %w", err)
	}
	call.Host, call.Dir, call.Stream = proc.Direct, ".", io.Discard
	call.Report = func(activity agent.Activity) {
		// A broken pipe is reported later, when the answer is written.
		_ = s.send(&wire.Log{Level: wire.Info, Message: activity.Text, Timestamp: time.Now().UTC()})
	}
	s.take(command.TaskID)
	s.beat(wire.Busy)
	outcome := s.script.Call(ctx, call)
	if ctx.Err() != nil {
		return nil
	}
	answer, err := eventFor(call.Role, outcome)
	if err != nil {
		return err
	}
	answer.MessageID, answer.CorrelationID, answer.TaskID = "evt-"+rand.Text(), command.CorrelationID, command.TaskID
	answer.From, answer.ObservedVersion = wire.Address{Type: command.To.Type, ID: s.identity.ID}, &command.Version
	answer.OccurredAt = time.Now().UTC()
	defer s.beat(wire.Ready)
	defer s.take("")
	return s.send(answer)
}

func (s *server) take(task plan.TaskID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last.TaskID, s.active = task, time.Now()
}

func (s *server) send(message wire.Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.write(message)
}

func (s *server) write(message wire.Message) error {
	line, err := wire.Encode(message)
	if err == nil {
		_, err = s.out.Write(line)
	}
	return err
}

// beat sends a heartbeat. An empty status repeats the last one.
func (s *server) beat(status wire.Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = wire.Heartbeat{
		Agent: s.identity, Seq: s.last.Seq + 1, Status: cmp.Or(status, s.last.Status), TaskID: s.last.TaskID,
		PID: os.Getpid(), PPID: os.Getppid(), UptimeS: time.Since(s.started).Seconds(),
		LastActivityAt: s.active.UTC(), Stats: s.meter.read(),
	}
	_ = s.write(&s.last) // pawl notices a missing heartbeat itself
}

package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Sandbox confines a command's writes. It guards against accidents, not against
// a hostile program: reads and the network stay open.
type Sandbox struct {
	// Writable lists files and folders. Those absent when a command starts are skipped.
	Writable []string
}

// ProbeSandbox proves that a confined command can write where it may and cannot
// where it may not. It leaves nothing in scratchDir.
func (s *Supervisor) ProbeSandbox(ctx context.Context, scratchDir string) error {
	if err := os.MkdirAll(scratchDir, 0o700); err != nil {
		return err
	}
	root, err := os.MkdirTemp(scratchDir, "probe-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(root) }()
	inside := filepath.Join(root, "inside")
	if err := os.Mkdir(inside, 0o700); err != nil {
		return err
	}
	output := NewTail(1024)
	_, err = Run(ctx, s.Host(Place{Dir: inside, Sandbox: &Sandbox{Writable: []string{inside}}}), Command{
		Args:    []string{"/bin/sh", "-c", "true >allowed; true >../forbidden"},
		Stderr:  output,
		Timeout: 30 * time.Second,
	})
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case !exists(filepath.Join(inside, "allowed")):
		return fmt.Errorf("a confined command could not write to its own folder: %s", strings.TrimSpace(output.String()))
	case exists(filepath.Join(root, "forbidden")):
		return errors.New("a confined command could write outside its folder")
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

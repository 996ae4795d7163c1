package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pawl/internal/sandbox"
)

// probeScript leaves a trace of each thing that the sandbox lets it do.
const probeScript = `true >written; mv from/file to/file; true >../forbidden; cat ../hidden/file && true >read`

// ProbeSandbox proves that a confined command can do what it may, and cannot do
// what it may not. It leaves nothing in scratchDir.
func (s *Supervisor) ProbeSandbox(ctx context.Context, scratchDir string) error {
	if err := os.MkdirAll(scratchDir, 0o700); err != nil {
		return err
	}
	root, err := os.MkdirTemp(scratchDir, "probe-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(root) }()
	at := func(name string) string { return filepath.Join(root, name) }
	err = errors.Join(
		os.MkdirAll(at("own/from"), 0o700), os.WriteFile(at("own/from/file"), nil, 0o600),
		os.Mkdir(at("hidden"), 0o700), os.WriteFile(at("hidden/file"), nil, 0o600),
		os.Mkdir(at("own/to"), 0o700),
	)
	if err != nil {
		return err
	}
	original, err := os.Stat(at("own/from/file"))
	if err != nil {
		return err
	}

	output := NewTail(1024)
	rules := &sandbox.Rules{Writable: []string{at("own")}, Unreadable: []string{at("hidden")}}
	host := s.Host(Place{Dir: at("own"), Env: []string{"PATH=" + os.Getenv("PATH") + ":/bin"}, Sandbox: rules})
	probe := Command{Args: []string{"/bin/sh", "-c", probeScript}, Stderr: output, Timeout: 30 * time.Second}
	_, err = Run(ctx, host, probe)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}

	// Where a rename is refused, mv makes a copy, which is another file.
	moved, err := os.Stat(at("own/to/file"))
	renamed := err == nil && os.SameFile(original, moved)
	switch {
	case !exists(at("own/written")):
		said := strings.TrimSpace(output.String())
		return fmt.Errorf("a confined command could not write to its own folder: %s", said)
	case exists(at("forbidden")):
		return errors.New("a confined command could write outside its folder")
	case exists(at("own/read")):
		return errors.New("a confined command could read a file that was hidden from it")
	case !renamed:
		return errors.New("a confined command could not move a file to another folder, " +
			"as `git mv` and `cargo build` do; Landlock allows that from Linux 5.19, so upgrade the kernel")
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pawl/internal/proc"
)

// Init must follow proc.Init in main and in TestMain. If git started this
// process in place of a filter, it runs that filter and never returns.
func Init() {
	if len(os.Args) < 3 || os.Args[1] != filterFlag {
		return
	}
	command := os.Args[2]
	if len(os.Args) > 3 {
		command = strings.NewReplacer("%%", "%", "%f", quote(os.Args[3])).Replace(command)
	}
	if err := runFilter(command); err != nil {
		fmt.Fprintf(os.Stderr, "%s`%s`: %v\n", filterFailed, os.Args[2], err)
		os.Exit(1)
	}
	os.Exit(0)
}

// filterFailed starts the line that tells of a failure.
const filterFailed = "a git filter failed in the sandbox (see sandbox.writable and env.pass): "

func runFilter(command string) (err error) {
	var rules filterRules
	if err := json.Unmarshal([]byte(os.Getenv(filterVariable)), &rules); err != nil {
		return fmt.Errorf("%s: %w", filterVariable, err)
	}
	scratch, err := os.MkdirTemp("", "pawl-filter-")
	if err != nil {
		return err
	}
	supervisor := proc.NewSupervisor(filepath.Join(scratch, "lock"))
	defer func() { err = errors.Join(err, supervisor.Close(), os.RemoveAll(scratch)) }()
	exit, err := proc.Run(context.Background(), supervisor.Host(rules.Place), proc.Command{
		Args:  []string{"sh", "-c", command},
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Timeout: rules.Timeout,
	})
	switch {
	case err != nil || exit.OK():
		return err
	case exit.Ending == proc.Exited:
		return fmt.Errorf("exit status %d", exit.Code)
	}
	return errors.New(string(exit.Ending))
}

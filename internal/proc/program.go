package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// program is a command made ready for exec.
type program struct {
	Path, Dir string
	Args, Env []string
}

// notFoundError names a program that is not on PATH.
type notFoundError string

func (e notFoundError) Error() string { return fmt.Sprintf("%q is not on PATH", string(e)) }
func (notFoundError) Unwrap() error   { return fs.ErrNotExist }

// LookPath finds a program on pawl's own PATH. The error wraps fs.ErrNotExist
// if there is none.
func LookPath(name string) (string, error) {
	if strings.Contains(name, "/") {
		return exec.LookPath(name)
	}
	return search(name, os.Getenv("PATH"))
}

// Installed reports whether a program is on pawl's own PATH.
func Installed(name string) bool {
	_, err := LookPath(name)
	return err == nil
}

// search skips PATH's relative folders, where a repository could plant a program.
func search(name, path string) (string, error) {
	for _, dir := range filepath.SplitList(path) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if file, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return file, nil
		}
	}
	return "", notFoundError(name)
}

// prepare resolves a command against a host's folder and environment.
func prepare(ctx context.Context, cmd Command, dir string, environ []string) (program, error) {
	if err := ctx.Err(); err != nil {
		return program{}, err
	}
	if len(cmd.Args) == 0 {
		return program{}, errors.New("the command is empty")
	}
	p := program{Path: cmd.Args[0], Dir: cmp.Or(cmd.Dir, dir), Args: cmd.Args}
	p.Env = slices.DeleteFunc(slices.Clone(environ), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(cmd.Unset, name)
	})
	if filepath.IsAbs(p.Dir) {
		p.Env = append(p.Env, "PWD="+p.Dir)
	}
	p.Env = append(p.Env, cmd.Env...)
	if strings.Contains(p.Path, "/") {
		return p, nil
	}
	var err error
	p.Path, err = search(p.Path, cmp.Or(Getenv(p.Env, "PATH"), os.Getenv("PATH")))
	return p, err
}

// explain words a failed exec. A missing folder must not pass for a missing program.
func (p program) explain(err error) error {
	if _, statErr := os.Stat(cmp.Or(p.Dir, ".")); statErr != nil {
		return fmt.Errorf("cannot start %q in its folder: %s", p.Args[0], statErr.Error())
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno // without the "fork/exec" of os/exec
	}
	return fmt.Errorf("cannot start %q: %w", p.Args[0], err)
}

func (p program) command(attributes *syscall.SysProcAttr) *exec.Cmd {
	return &exec.Cmd{Path: p.Path, Args: p.Args, Dir: p.Dir, Env: p.Env, SysProcAttr: attributes}
}

// Getenv gives a variable's value in a list of NAME=value. As in os/exec, the last one counts.
func Getenv(environ []string, name string) string {
	for _, variable := range slices.Backward(environ) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

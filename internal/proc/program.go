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
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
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

// found maps a name and a PATH to the program's path.
var found sync.Map

// search skips PATH's relative folders, where a repository could plant a program.
func search(name, path string) (string, error) {
	key := [2]string{name, path}
	if file, ok := found.Load(key); ok && unix.Access(file.(string), unix.X_OK) == nil {
		return file.(string), nil
	}
	for _, dir := range filepath.SplitList(path) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if file, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			found.Store(key, file)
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
	added := cmd.Env
	if filepath.IsAbs(p.Dir) {
		added = append([]string{"PWD=" + p.Dir}, added...)
	}
	p.Env = overlay(environ, cmd.Unset, added)
	if strings.Contains(p.Path, "/") {
		return p, nil
	}
	var err error
	p.Path, err = search(p.Path, cmp.Or(valueOf(p.Env, "PATH"), os.Getenv("PATH")))
	return p, err
}

// explain words a failed exec. A missing folder must not pass for a missing program.
func (p program) explain(err error) error {
	if _, statErr := os.Stat(cmp.Or(p.Dir, ".")); statErr != nil {
		return fmt.Errorf("cannot start %q in its folder: %s", p.Args[0], statErr.Error())
	}
	return fmt.Errorf("cannot start %q: %w", p.Args[0], err)
}

func (p program) fork(fds []uintptr, attributes *syscall.SysProcAttr) (pid int, err error) {
	return syscall.ForkExec(p.Path, p.Args, &syscall.ProcAttr{Dir: p.Dir, Env: p.Env, Files: fds, Sys: attributes})
}

// overlay returns environ less the unset names, plus added. The last value of a name wins.
func overlay(environ, unset, added []string) []string {
	all := slices.Concat(environ, added)
	last := make(map[string]int, len(all))
	for i, variable := range all {
		last[nameOf(variable)] = i
	}
	kept := all[:0]
	for i, variable := range all {
		name := nameOf(variable)
		if last[name] == i && (i >= len(environ) || !slices.Contains(unset, name)) {
			kept = append(kept, variable)
		}
	}
	return kept
}

func nameOf(variable string) string {
	name, _, _ := strings.Cut(variable, "=")
	return name
}

func valueOf(environ []string, name string) string {
	for _, variable := range environ {
		if n, value, _ := strings.Cut(variable, "="); n == name {
			return value
		}
	}
	return ""
}

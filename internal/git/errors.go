package git

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"pawl/internal/proc"
)

// The failures that callers tell apart, with errors.Is.
var (
	ErrNotRepository = errors.New("not in a git repository")
	ErrNoCommits     = errors.New("the current branch has no commits yet")
	ErrNoIdentity    = errors.New("git does not know who you are; set user.name and user.email")
	ErrSigning       = errors.New("commit.gpgsign is on, but signing failed")
	ErrRefMoved      = errors.New("moved by someone else")
	ErrMissingObject = errors.New("not in the repository")
)

// commandError is a failed git command, in git's own words.
type commandError struct {
	command string
	exit    proc.Exit
	stderr  string
}

func (e *commandError) Error() string {
	switch message := strings.TrimSpace(e.stderr); {
	case e.exit.Ending != proc.Exited:
		ending := strings.ReplaceAll(string(e.exit.Ending), "_", " ")
		return strings.TrimSpace(fmt.Sprintf("git %s: %s %s", e.command, ending, message))
	case message == "":
		return fmt.Sprintf("git %s: exit status %d", e.command, e.exit.Code)
	default:
		return fmt.Sprintf("git %s: %s", e.command, message)
	}
}

// Is recognises a full disk, which git reports only in words.
func (e *commandError) Is(target error) bool {
	if target != syscall.ENOSPC {
		return false
	}
	message := strings.ToLower(e.stderr)
	return strings.Contains(message, "no space left on device") ||
		strings.Contains(message, "out of diskspace") ||
		strings.Contains(message, "quota exceeded")
}

// answeredNo reports whether git exited with status 1, which several commands use as an answer.
func answeredNo(err error) bool {
	failure, ok := errors.AsType[*commandError](err)
	return ok && failure.exit == proc.Exit{Ending: proc.Exited, Code: 1}
}

package workspace

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"pawl/internal/gitid"
)

// hold says that a workspace has edits, made on Base, that belong on Ref.
type hold struct {
	Ref  gitid.Ref
	Base gitid.Commit
}

// Hold notes durably that the workspace has unsaved edits that belong on ref.
func (w *Workspace) Hold(ref gitid.Ref) error {
	if !strings.HasPrefix(string(ref), "refs/") || strings.ContainsAny(string(ref), " \n") {
		return fmt.Errorf("%q is not a full ref name", ref)
	}
	if err := w.writeHold(string(ref) + " " + string(w.at.Commit)); err != nil {
		return err
	}
	w.held = true
	return nil
}

// Saved clears the hold, once the edits are on a ref.
func (w *Workspace) Saved() error {
	if !w.held {
		return nil
	}
	if err := w.writeHold(""); err != nil {
		return err
	}
	w.held = false
	return nil
}

// writeHold overwrites the file's first line in place. That takes one sync, and
// no new disk space after the first time.
func (w *Workspace) writeHold(line string) error {
	file, err := os.OpenFile(w.record(holdFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		_, err = file.WriteString(line + "\n")
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil || info.Size() > 0 {
		return err
	}
	return errors.Join(syncFolder(w.record("")), syncFolder(w.pool.records))
}

func (w *Workspace) readHold() (hold, error) {
	text, err := readOptional(w.record(holdFile))
	line, _, _ := strings.Cut(text, "\n")
	ref, base, complete := strings.Cut(line, " ")
	if !complete {
		return hold{}, err
	}
	return hold{Ref: gitid.Ref(ref), Base: gitid.Commit(base)}, nil
}

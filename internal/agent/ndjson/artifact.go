package ndjson

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"pawl/internal/agent/ndjson/wire"
	"pawl/internal/event"
)

// maxNoteBytes is how much of one call's reviews and spec notes is kept.
const maxNoteBytes = 256 << 10

// verifyAll checks announced files against the workspace, in order of path.
func verifyAll(workspace *os.Root, announced map[string]wire.Artifact) ([]event.Artifact, error) {
	var verified []event.Artifact
	room := int64(maxNoteBytes)
	for _, name := range slices.Sorted(maps.Keys(announced)) {
		claim, keep := announced[name], int64(0)
		if isNote(name) {
			keep = min(room, claim.Size)
		}
		head, err := verify(workspace, name, claim, keep)
		if err != nil {
			return nil, fmt.Errorf("the artifact %.200q, %w", claim.Path, err)
		}
		artifact := event.Artifact{Path: name, SHA256: string(claim.SHA256), Size: claim.Size}
		if isNote(name) {
			artifact.Content, room = noteContent(head, claim.Size), room-keep
		}
		verified = append(verified, artifact)
	}
	return verified, nil
}

func isNote(name string) bool {
	return strings.HasPrefix(name, "reviews/") || strings.HasPrefix(name, "spec_notes/")
}

// noteContent is never empty, since content is what keeps a note out of the commit.
func noteContent(head []byte, size int64) string {
	text := strings.ToValidUTF8(string(head), "?")
	if cut := size - int64(len(head)); cut > 0 {
		return fmt.Sprintf("%s\n[%d bytes cut]", text, cut)
	}
	return cmp.Or(text, "[empty]")
}

// verify checks one file and gives its first keep bytes.
func verify(workspace *os.Root, name string, claim wire.Artifact, keep int64) ([]byte, error) {
	file, err := openRegular(workspace, name, claim.Size)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	content := io.TeeReader(io.LimitReader(file, claim.Size), sum)
	head, err := io.ReadAll(io.LimitReader(content, keep))
	if err == nil {
		_, err = io.Copy(io.Discard, content)
	}
	if err != nil {
		return nil, fmt.Errorf("which cannot be read: %w", err)
	}
	if actual := "sha256:" + hex.EncodeToString(sum.Sum(nil)); actual != string(claim.SHA256) {
		return nil, fmt.Errorf("with the checksum %s; the file's is %s", claim.SHA256, actual)
	}
	return head, nil
}

func openRegular(workspace *os.Root, name string, size int64) (*os.File, error) {
	if !filepath.IsLocal(name) {
		return nil, errors.New("whose path leaves the workspace")
	}
	if size > wire.MaxArtifactBytes {
		return nil, fmt.Errorf("of %d bytes; the limit is 1 GiB", size)
	}
	file, err := workspace.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe would block
	if err != nil {
		return nil, fmt.Errorf("which is not a file in the workspace: %w", cmp.Or(errors.Unwrap(err), err))
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		err = fmt.Errorf("which cannot be read: %w", err)
	case !info.Mode().IsRegular():
		err = errors.New("which is not a regular file")
	case info.Size() != size:
		err = fmt.Errorf("with the size %d; the file's is %d", size, info.Size())
	default:
		return file, nil
	}
	_ = file.Close()
	return nil, err
}

package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"pawl/internal/gitid"
)

// Resolve finds the commit that a ref, id or other revision names.
func (r *Repo) Resolve(ctx context.Context, name string) (rev gitid.Rev, found bool, err error) {
	err = inspect(ctx, r, queryContents, []string{name + "^{commit}"}, func(_ int, h header, body io.Reader) error {
		data, err := h.read(body)
		found = err == nil && h.kind == kindCommit
		if found {
			first, _, _ := strings.Cut(string(data), "\n")
			tree := strings.Clone(strings.TrimPrefix(first, "tree "))
			rev = gitid.Rev{Commit: gitid.Commit(h.id), Tree: gitid.Tree(tree)}
		}
		return err
	})
	return rev, found, err
}

// SetRef points a ref at a commit, durably.
func (r *Repo) SetRef(ctx context.Context, ref gitid.Ref, commit gitid.Commit) error {
	if commit == "" {
		return fmt.Errorf("no commit to put on %s", ref)
	}
	return r.updateRefs(ctx, "update "+string(ref), string(commit), "")
}

// SwapRef moves a ref only if it is at old; "" means that it must not exist.
// Otherwise the error is ErrRefMoved.
func (r *Repo) SwapRef(ctx context.Context, ref gitid.Ref, old, commit gitid.Commit) error {
	var err error
	switch {
	case commit == "":
		return fmt.Errorf("no commit to put on %s", ref)
	case old == "":
		err = r.updateRefs(ctx, "create "+string(ref), string(commit))
	default:
		err = r.updateRefs(ctx, "update "+string(ref), string(commit), string(old))
	}
	if err == nil {
		return nil
	}
	if now, _, readErr := r.Resolve(ctx, string(ref)); readErr == nil && now.Commit != old {
		return fmt.Errorf("%s was %w: %w", ref, ErrRefMoved, err)
	}
	return err
}

// DeleteRefs deletes all of the refs or none. They need not exist.
func (r *Repo) DeleteRefs(ctx context.Context, refs ...gitid.Ref) error {
	if len(refs) == 0 {
		return nil
	}
	var fields []string
	for _, ref := range refs {
		fields = append(fields, "delete "+string(ref), "")
	}
	defer r.noteSharedLock(lockPatience)()
	return r.updateRefs(ctx, fields...)
}

// updateRefs runs one transaction. Once begun it is not cancelled, so that its outcome is known.
func (r *Repo) updateRefs(ctx context.Context, fields ...string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	request := strings.Join(fields, "\x00")
	if strings.Count(request, "\x00") != len(fields)-1 {
		return fmt.Errorf("%q holds an invalid ref name", fields)
	}
	defer r.noteUpdate(lockPatience)()
	transaction := "start\x00" + request + "\x00commit\x00"
	return r.refWriter.ask(context.WithoutCancel(ctx), transaction, func(replies *bufio.Reader) error {
		for {
			if line, err := readLine(replies); err != nil || line == "commit: ok" {
				return err
			}
		}
	})
}

// Refs lists the refs whose full names start with prefix.
func (r *Repo) Refs(ctx context.Context, prefix string) (map[gitid.Ref]gitid.Commit, error) {
	args := []string{"for-each-ref", "--format=%(objectname) %(refname)"}
	if folder := prefix[:strings.LastIndexByte(prefix, '/')+1]; folder != "" {
		args = append(args, "--", folder)
	}
	out, err := r.Run(ctx, args...)
	if err != nil {
		return nil, err
	}
	refs := map[gitid.Ref]gitid.Commit{}
	for line := range strings.SplitSeq(out, "\n") {
		if id, name, ok := strings.Cut(line, " "); ok && strings.HasPrefix(name, prefix) {
			refs[gitid.Ref(name)] = gitid.Commit(id)
		}
	}
	return refs, nil
}

// ClearLocks removes the lock files that a killed git left on these refs and
// those under them. The caller must know that no live process is writing them.
// It also removes the locks on all refs that the git of a dead pawl left.
func (r *Repo) ClearLocks(prefixes ...gitid.Ref) error {
	for _, prefix := range prefixes {
		name := strings.TrimSuffix(string(prefix), "/")
		isUsers := name == "refs/heads" || name == "refs/tags" || name == "refs/remotes"
		if isUsers || !strings.HasPrefix(name, "refs/") || !ValidBranch(name) {
			return fmt.Errorf("%q is not one of pawl's refs", prefix)
		}
		if r.reftable {
			continue // it has no lock for a single ref
		}
		top := filepath.Join(r.Dir, name)
		if err := errors.Join(removeLocks(top+".lock"), removeLocks(top)); err != nil {
			return err
		}
	}
	return r.clearSharedLocks()
}

func removeLocks(top string) error {
	return filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(name, ".lock") {
			err = os.Remove(name)
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return nil
		}
		return err
	})
}

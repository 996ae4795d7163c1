package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// gcClaimLife is how long git heeds a gc.pid. pawl backdates its own to
	// ownClaimLife, so that one left by a crash soon lapses.
	gcClaimLife  = 12 * time.Hour
	ownClaimLife = 30 * time.Minute

	// How long to wait for a running gc, and for another pawl that holds it off.
	gcPatience   = 5 * time.Minute
	pawlPatience = time.Second

	ownClaimSuffix = " pawl\n"
)

// gcClaim is pawl's turn at gc.pid, the file by which `git gc` keeps a second gc out.
type gcClaim struct {
	mu      sync.Mutex
	holders int
}

// HoldOffGC waits for a running `git gc` and keeps another from starting until
// release is called. Hold it from writing an object until a ref names it:
// `git gc --prune=now` deletes what was unreachable when it looked, even if a
// ref has come to name it since. If the claim cannot be made, work goes on without it.
func (r *Repo) HoldOffGC(ctx context.Context) (release func()) {
	path := filepath.Join(r.Dir, "gc.pid")
	host, _ := os.Hostname()
	mine := fmt.Sprintf("%d %s%s", os.Getpid(), host, ownClaimSuffix)
	r.gc.mu.Lock()
	defer r.gc.mu.Unlock()
	r.gc.holders++
	if r.gc.holders == 1 {
		claimGC(ctx, path, host, mine)
	}
	return sync.OnceFunc(func() {
		r.gc.mu.Lock()
		defer r.gc.mu.Unlock()
		r.gc.holders--
		if r.gc.holders == 0 && claimant(path) == mine {
			_ = os.Remove(path)
		}
	})
}

func claimGC(ctx context.Context, path, host, mine string) {
	for began := time.Now(); ; time.Sleep(time.Millisecond) {
		if err := createClaim(path, mine); err != nil && !errors.Is(err, fs.ErrExist) {
			return
		}
		// A gc that has the lock file may have looked already, and would replace the claim.
		starting := youngerThan(path+".lock", time.Second)
		holder, patience := claimant(path), gcPatience
		if strings.HasSuffix(holder, ownClaimSuffix) {
			patience = pawlPatience
		}
		switch {
		case holder == mine && !starting, ctx.Err() != nil:
			return
		case holder == mine || starting:
		case time.Since(began) > patience || lapsed(path, holder, host):
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return
			}
		}
	}
}

func createClaim(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	backdated := time.Now().Add(ownClaimLife - gcClaimLife)
	err = errors.Join(err, file.Close(), os.Chtimes(path, time.Time{}, backdated))
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}

func claimant(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

// lapsed reports whether git would ignore a claim, because it is too old or its process is gone.
func lapsed(path, holder, host string) bool {
	var pid int
	var where string
	if _, err := fmt.Sscan(holder, &pid, &where); err != nil || pid <= 0 {
		// It may be half written, or just gone.
		_, err := os.Lstat(path)
		return err == nil && !youngerThan(path, time.Second)
	}
	return !youngerThan(path, gcClaimLife) || where == host && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}

func youngerThan(path string, age time.Duration) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < age
}

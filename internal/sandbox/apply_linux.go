package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// DeniesExactly reports whether the sandbox can deny a path and leave all others
// as they were. Landlock cannot: it only allows, so it is given each neighbour of
// a denied path and of the folders above it. A neighbour that is made or replaced
// after the command has started is therefore denied too.
const DeniesExactly = false

// fileRights are the rights that apply to a file; the rest need a folder.
const fileRights = ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate

// writeRights returns every kind of write that this kernel can restrict.
func writeRights() (landlock.AccessFSSet, error) {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0, fmt.Errorf("this system offers no Landlock, which needs Linux 5.19 or later with it enabled: %w", err)
	}
	var rights landlock.AccessFSSet = ll.AccessFSWriteFile | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSym | ll.AccessFSMakeSock | ll.AccessFSMakeFifo |
		ll.AccessFSMakeChar | ll.AccessFSMakeBlock
	if abi >= 2 {
		rights |= ll.AccessFSRefer
	}
	if abi >= 3 {
		rights |= ll.AccessFSTruncate
	}
	return rights, nil
}

// Apply confines this process, for good, and so all that it starts. The wrapper
// is what must stand before a command's arguments; Linux needs none.
func (r Rules) Apply() (wrapper []string, err error) {
	handled, err := writeRights()
	if err != nil {
		return nil, err
	}
	// Next to a read-only path, a tool may still make a folder, and its next command can fill it.
	grants := r.writeRules().grants(handled, ll.AccessFSMakeDir)
	if len(r.Unreadable) > 0 {
		handled |= ll.AccessFSReadFile
		grants = append(grants, r.readRules().grants(ll.AccessFSReadFile, 0)...)
	}
	return nil, landlock.Config{HandledAccessFS: handled}.RestrictPaths(grants...)
}

// grants puts the rules in Landlock's terms. An allowed folder with a denied
// path under it gets only the partial rights, and its entries are granted one by
// one. A denied folder is never listed, so its size costs nothing.
func (rs ruleList) grants(full, partial landlock.AccessFSSet) []landlock.Rule {
	var denied []string
	for _, r := range rs {
		if !r.allow {
			denied = append(denied, r.path)
		}
	}
	var grants []landlock.Rule
	var allow func(path string)
	allow = func(path string) {
		children := childrenToward(path, denied)
		if len(children) == 0 {
			grants = appendGrant(grants, path, full)
			return
		}
		grants = appendGrant(grants, path, partial)
		// Some systems let nobody list /home. The way through it is known all the same.
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			children[filepath.Join(path, entry.Name())] = true
		}
		for child := range children {
			if !slices.Contains(denied, child) {
				allow(child)
			}
		}
	}
	for _, r := range rs {
		if r.allow {
			allow(r.path)
		}
	}
	return grants
}

// childrenToward returns the set of dir's entries that are, or hold, one of the paths.
func childrenToward(dir string, paths []string) map[string]bool {
	children := map[string]bool{}
	for _, path := range paths {
		if rest, below := strings.CutPrefix(path, strings.TrimSuffix(dir, "/")+"/"); below && rest != "" {
			name, _, _ := strings.Cut(rest, "/")
			children[filepath.Join(dir, name)] = true
		}
	}
	return children
}

// appendGrant skips a path that is absent or out of the user's reach. It skips a
// symlink too, since granting one would grant its target, which may be denied.
func appendGrant(grants []landlock.Rule, path string, rights landlock.AccessFSSet) []landlock.Rule {
	info, err := os.Lstat(path)
	if err != nil || info.Mode()&fs.ModeSymlink != 0 {
		return grants
	}
	if !info.IsDir() {
		rights &= fileRights
	}
	return append(grants, landlock.PathAccess(rights, path).IgnoreIfMissing())
}

// Package changeset lays out a change for a reviewer: a list of every file, then
// as much of the source's diff as fits. It does no I/O.
package changeset

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	// maxListed bounds the files that the text itself lists. The rest are listed in an attachment.
	maxListed = 500
	// maxClaimedBytes is the largest diff that is shown of a file of which only the name says that it is not source.
	maxClaimedBytes = 8 << 10
	// minShownBytes is the least that is worth showing of a diff.
	minShownBytes = 1 << 10
)

// File is one changed file.
type File struct {
	Path string
	// Status is "added", "changed", "deleted" or "moved from PATH".
	Status string
	// Size is the file's after the change, or before it if it was deleted.
	Size int64
	// Kind and Claimed are what Classify says.
	Kind    Kind
	Claimed bool
	// Patch is the file's unified diff. A binary file has none.
	Patch string
}

// Layout is a change as a reviewer gets it.
type Layout struct {
	// Text goes into the prompt. It is empty if nothing changed.
	Text string
	// Attachments hold what Text leaves out, by their names in the folder that Text points to.
	Attachments map[string]string
}

// Lay lays out files with about budget bytes of diff. folder is where the attachments will be.
func Lay(files []File, budget int, folder string) Layout {
	layout := Layout{Attachments: map[string]string{}}
	if len(files) == 0 {
		return layout
	}
	files = slices.SortedFunc(slices.Values(files), func(a, b File) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Path, b.Path))
	})
	var list []string
	var diff strings.Builder
	for i, share := range shares(files, budget) {
		file, shown := files[i], start(files[i].Patch, share)
		line := file.describe()
		diff.WriteString(shown)
		if shown != file.Patch {
			name := fmt.Sprintf("%d.diff", i+1)
			layout.Attachments[name] = file.Patch
			whole := path.Join(folder, name)
			if shown == "" {
				line += "; not shown, its diff is in " + whole
			} else {
				line += "; cut short, its whole diff is in " + whole
				fmt.Fprintf(&diff, "[cut here: %d of %d bytes shown; read the rest in %s]\n",
					len(shown), len(file.Patch), whole)
			}
		}
		list = append(list, line+"\n")
	}
	if len(list) > maxListed {
		const name = "files.txt"
		layout.Attachments[name] = strings.Join(list, "")
		more := fmt.Sprintf("- and %d more, listed in %s\n", len(list)-maxListed, path.Join(folder, name))
		list = append(list[:maxListed], more)
	}
	layout.Text = readable(fmt.Sprintf("Changed files (%d):\n%s\n%s", len(files), strings.Join(list, ""), &diff))
	return layout
}

// rank puts source first, and a lock file ahead of what may be thousands of vendored ones.
func (f File) rank() int {
	switch f.Kind {
	case Source:
		return 0
	case Vendored:
		return 2
	default:
		return 1
	}
}

func (f File) describe() string {
	facts := []string{f.Status, humanize.Bytes(uint64(f.Size))}
	if f.Kind != Binary {
		added, removed := countLines(f.Patch)
		facts = append(facts, fmt.Sprintf("+%d -%d lines", added, removed))
	}
	switch {
	case f.Claimed:
		facts = append(facts, string(f.Kind)+" by its name alone")
	case f.Kind != Source:
		facts = append(facts, string(f.Kind))
	}
	return fmt.Sprintf("- %s: %s", Quote(f.Path), strings.Join(facts, ", "))
}

// Quote gives a path as it is, or in quotes if it holds a line break or the like.
func Quote(name string) string {
	if quoted := strconv.Quote(name); quoted != `"`+name+`"` {
		return quoted
	}
	return name
}

func countLines(patch string) (added, removed int) {
	_, hunks, _ := strings.Cut(patch, "\n@@")
	return strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
}

// shares gives each file its bytes of the budget. Source shares it evenly, and what a
// small diff does not need goes to the larger ones. Claimed files get what source leaves.
func shares(files []File, budget int) []int {
	var source []int
	for i, file := range files {
		if file.Kind == Source {
			source = append(source, i)
		}
	}
	slices.SortStableFunc(source, func(a, b int) int { return len(files[a].Patch) - len(files[b].Patch) })
	shares := make([]int, len(files))
	for done, i := range source {
		even := max(budget/(len(source)-done), minShownBytes)
		if share := min(even, len(files[i].Patch)); share <= budget {
			shares[i] = share
			budget -= share
		}
	}
	for i, file := range files {
		if file.Claimed && len(file.Patch) <= min(budget, maxClaimedBytes) {
			shares[i] = len(file.Patch)
			budget -= shares[i]
		}
	}
	return shares
}

// start gives the whole lines among the first limit bytes of a patch.
func start(patch string, limit int) string {
	return patch[:strings.LastIndexByte(patch[:limit], '\n')+1]
}

// readable replaces the bytes that a prompt cannot carry.
func readable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}

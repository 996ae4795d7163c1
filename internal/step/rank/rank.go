// Package rank picks the documents that a planner should start from.
package rank

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"pawl/internal/agent"
)

// Limits on the work and on the answer, whatever the size of the repository.
const (
	maxCandidates = 20
	maxReads      = 200
	maxOpens      = 5000
	maxReadBytes  = 32 << 10
)

// Documents ranks the documents among tracked, the slash-separated paths of the
// files below root that git does not ignore. Equal input gives an equal answer,
// in whatever order tracked is. GeneratedAt is left to the caller.
func Documents(root string, tracked []string, instruction string) (agent.Discovery, error) {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return agent.Discovery{}, fmt.Errorf("looking for documents: %w", err)
	}
	defer func() { _ = dir.Close() }()

	asked := newRequest(instruction)
	var read []document
	for i, d := range asked.rankPaths(tracked) {
		if len(read) == maxReads || i == maxOpens {
			break
		}
		if start, ok := readStart(dir, d.path); ok {
			d.headings = headings(d.path, start)
			d.signals |= asked.headingSignals(d.headings)
			d.setPoints()
			read = append(read, d)
		}
	}
	slices.SortFunc(read, byRank)
	found := agent.Discovery{
		Root: root, Strategy: "heuristic:v1", SearchPaths: []string{".", "docs", "specs", "plans"},
		Candidates: []agent.Candidate{},
	}
	for _, d := range read[:min(len(read), maxCandidates)] {
		found.Candidates = append(found.Candidates, agent.Candidate{
			Path: d.path, Score: float64(d.points) / maxPoints, Reason: d.reason(), Headings: d.headings,
		})
	}
	return found, nil
}

// rankPaths ranks by path alone, so that only the best need be read.
func (r request) rankPaths(tracked []string) []document {
	var documents []document
	for _, file := range tracked {
		if !isDocument(file) {
			continue
		}
		lower := strings.ToLower(file)
		if !isHidden(file) || r.paths[lower] {
			d := document{path: file, signals: r.pathSignals(lower)}
			d.setPoints()
			documents = append(documents, d)
		}
	}
	slices.SortFunc(documents, byRank)
	// git lists a file that has conflicts once for each side.
	return slices.CompactFunc(documents, func(a, b document) bool { return a.path == b.path })
}

func byRank(a, b document) int {
	if a.points != b.points {
		return cmp.Compare(b.points, a.points)
	}
	return strings.Compare(a.path, b.path)
}

// readStart is not ok for a path that is gone, leads out of dir, or is not a
// regular file. Without O_NONBLOCK, opening a named pipe would wait for ever.
func readStart(dir *os.Root, path string) (start []byte, ok bool) {
	file, err := dir.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, false
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	start, err = io.ReadAll(io.LimitReader(file, maxReadBytes))
	return start, err == nil
}

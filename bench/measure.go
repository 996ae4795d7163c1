package main

import (
	"cmp"
	"fmt"
	"log"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// heat is a tool on a job. measure fills in its median time.
type heat struct {
	tool tool
	job  job
	took time.Duration
}

// measure runs each heat several times, each in a new site, taking the heats in
// turn so that a drift of the machine favours none. One whose tool is absent is left out.
func (b *bench) measure(runs, together int, heats ...*heat) error {
	times := make([][]time.Duration, len(heats))
	for i := range times {
		times[i] = make([]time.Duration, runs)
	}
	var group errgroup.Group
	group.SetLimit(together)
	for run := range runs {
		for i, h := range heats {
			if h.tool.path == "" {
				continue
			}
			group.Go(func() (err error) {
				times[i][run], err = b.once(h)
				// A peer may lose a race of its own. That is told, and not held against its time.
				for tries := 1; err != nil && h.tool.path != b.pawl && tries < peerTries; tries++ {
					log.Printf("%s failed a run, which is repeated", h.tool.name)
					times[i][run], err = b.once(h)
				}
				return err
			})
		}
	}
	err := group.Wait()
	for i, h := range heats {
		h.took = median(times[i])
	}
	return err
}

const peerTries = 5

func (b *bench) once(h *heat) (time.Duration, error) {
	s, err := b.newSite(h.job, h.tool.files(h.job))
	if err != nil {
		return 0, err
	}
	result, err := h.tool.complete(s, h.job, false)
	return result.took, err
}

// repeat gives the median time of a command that changes nothing.
func (b *bench) repeat(s *site, program string, args ...string) (time.Duration, error) {
	times := make([]time.Duration, 2*b.runs+1)
	for i := range times {
		result, err := s.run(program, args...)
		if err != nil {
			return 0, err
		}
		times[i] = result.took
	}
	return median(times), nil
}

func median[T ~int64 | ~float64](values []T) T {
	sorted := slices.SortedFunc(slices.Values(values), cmp.Compare)
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func milliseconds(d time.Duration) float64 { return ratio(d, time.Millisecond) }

func report(name, format string, args ...any) {
	fmt.Printf("%-46s %s\n", name, fmt.Sprintf(format, args...))
}

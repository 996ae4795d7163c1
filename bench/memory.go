package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// samplePeak follows the proportional memory of a process and its direct
// children, which for pawl are its reapers and git. It reads Linux's /proc. The
// function that it gives ends the sampling and gives the peak, in MB.
func samplePeak(pid int) func() float64 {
	stop, peak := make(chan struct{}), make(chan float64)
	go func() {
		var most float64
		for {
			most = max(most, familyMB(pid))
			select {
			case <-stop:
				peak <- most
				return
			case <-time.After(50 * time.Millisecond):
			}
		}
	}()
	return func() float64 {
		close(stop)
		return <-peak
	}
}

func familyMB(pid int) (mb float64) {
	family := []string{fmt.Sprint(pid)}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		family = append(family, strings.Fields(string(children))...)
	}
	own, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	for i, member := range family {
		// A child that has yet to exec shares the parent's memory.
		if line, _ := os.ReadFile("/proc/" + member + "/cmdline"); i > 0 && string(line) == string(own) {
			continue
		}
		rollup, _ := os.ReadFile("/proc/" + member + "/smaps_rollup")
		_, figures, _ := strings.Cut(string(rollup), "\nPss:")
		var kB float64
		_, _ = fmt.Sscan(figures, &kB)
		mb += kB / 1000
	}
	return mb
}

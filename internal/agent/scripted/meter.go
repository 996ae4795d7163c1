package scripted

import (
	"syscall"
	"time"

	"pawl/internal/agent/ndjson/wire"
)

// meter measures this process between one reading and the next.
type meter struct {
	at  time.Time
	cpu time.Duration
}

func newMeter() meter {
	var m meter
	m.read()
	return m
}

func (m *meter) read() *wire.Stats {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return nil
	}
	last := *m
	m.at, m.cpu = time.Now(), time.Duration(usage.Utime.Nano()+usage.Stime.Nano())
	elapsed := max(m.at.Sub(last.at), time.Millisecond)
	return &wire.Stats{CPUPercent: 100 * float64(m.cpu-last.cpu) / float64(elapsed), RSSBytes: residentBytes()}
}

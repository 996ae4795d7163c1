package harness

import (
	"regexp"
	"strings"
	"sync"
)

// capture is output that may be read while it is written.
type capture struct {
	mu   sync.Mutex
	text strings.Builder
}

func (c *capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text.Write(data)
}

func (c *capture) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text.String()
}

// Await waits until the program's stdout matches, and gives the match.
func (s *Started) Await(pattern string) string {
	s.t.Helper()
	wanted := regexp.MustCompile(pattern)
	poll(func() bool {
		select {
		case <-s.ended:
			return true
		default:
			return wanted.MatchString(s.stdout.String())
		}
	})
	match := wanted.FindString(s.stdout.String())
	if match == "" {
		s.t.Fatalf("%v did not print %s:\n%s%s", s.Args[1:], pattern, &s.stdout, &s.stderr)
	}
	return match
}

package step

import (
	"strings"
	"sync"

	"pawl/internal/agent"
)

// maxLastWords bounds what a reviewer is told of a builder's answer.
const maxLastWords = 1500

// lastWords keeps the end of what an agent says. It is safe for concurrent use.
type lastWords struct {
	mu   sync.Mutex
	text string
}

// hear takes in an activity.
func (w *lastWords) hear(activity agent.Activity) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if activity.Kind != agent.Said {
		return
	}
	w.text += activity.Text + "\n"
	w.text = w.text[max(0, len(w.text)-maxLastWords):]
}

func (w *lastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(w.text, ""))
}

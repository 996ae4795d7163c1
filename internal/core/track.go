package core

import "pawl/internal/event"

// begin notes that a step has started.
func (line *track) begin(flight *Flight) { line.Flight, line.unfinished = flight, nil }

// sendAgain keeps a step that has ended unfinished, to be sent with the same key.
func (line *track) sendAgain(step *event.Step, again event.Again) {
	next := *step
	next.Send++
	line.unfinished, line.Again = &next, again
}

// settle notes that a step is finished, so that the next gets a new key.
func (line *track) settle() {
	line.Again = event.Again{}
	line.turn++
}

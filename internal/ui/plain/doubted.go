package plain

import (
	"fmt"
	"slices"

	"pawl/internal/phrase"
	"pawl/internal/plan"
	"pawl/internal/safe"
)

// maxDoubtedTasks is how many tasks a person is shown, so that the start of the list stays within reach.
const maxDoubtedTasks = 60

// Doubted lists what would be built of a plan that pawl may have misread, and then the warnings that say why.
func Doubted(doubted *plan.Plan, warnings plan.Problems) string {
	open := slices.DeleteFunc(slices.Clone(doubted.Tasks), func(t plan.Task) bool { return t.Done })
	finished := ""
	if count := len(doubted.Tasks) - len(open); count > 0 {
		finished = fmt.Sprintf(", and takes %d more for done", count)
	}
	var p page
	p.line("pawl is not sure how to read %s. It would build %s%s:",
		safe.Line(doubted.Path), phrase.Count(len(open), "task"), finished)
	for _, t := range open[:min(len(open), maxDoubtedTasks)] {
		p.line("  line %-4d %s", t.Line, safe.Line(t.Title))
	}
	if rest := len(open) - maxDoubtedTasks; rest > 0 {
		p.line("  and %d more, which --dry-run lists", rest)
	}
	p.line("\n%s\n", safe.Block(warnings.Error()))
	return p.String()
}

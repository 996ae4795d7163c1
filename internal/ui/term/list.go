package term

import (
	"fmt"
	"slices"

	"pawl/internal/plan"
)

// list is the scrolling list of tasks. Only the rows in sight are ever drawn.
type list struct {
	rows []row
	// tasks are the rows' owners, from the top.
	tasks []listed
	// needy and working count the first two sections, and urgent their rows.
	needy, working, urgent int

	// at is the selected place in tasks. It stays on top until the person moves it, and from then on with its task.
	at     int
	pinned bool
	// top is the first row in sight, and height how many were.
	top, height int
}

// row draws one line of the list.
type row func() string

// listed is a task and the rows that it takes.
type listed struct {
	id         plan.TaskID
	first, end int
	done       bool
}

func (l *list) selected() plan.TaskID {
	if l.at < len(l.tasks) {
		return l.tasks[l.at].id
	}
	return ""
}

// keepPlace selects what old had. A task that has ended meanwhile lets go, so
// that the list does not follow it away from what goes on.
func (l *list) keepPlace(old *list) {
	l.height = old.height
	if !old.pinned || old.at >= len(old.tasks) {
		return
	}
	was := old.tasks[old.at]
	if at := slices.IndexFunc(l.tasks, func(t listed) bool { return t.id == was.id && t.done == was.done }); at >= 0 {
		l.at, l.pinned, l.top = at, true, old.top
	}
}

func (l *list) move(key string) {
	page := max(l.height-2, 1)
	step, moves := map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page, "end": len(l.tasks), "G": len(l.tasks),
	}[key]
	if moves {
		l.at, l.pinned = max(0, min(l.at+step, len(l.tasks)-1)), true
	} else if key == "home" || key == "g" || key == "esc" {
		l.at, l.pinned = 0, false
	}
}

// draw gives the rows around the selected task, and says how many tasks lie below them.
func (l *list) draw(s *styles, height int) []string {
	l.height = height
	if len(l.rows) > height {
		height--
	}
	if height <= 0 {
		return nil
	}
	var chosen listed
	if l.at < len(l.tasks) {
		chosen = l.tasks[l.at]
	}
	if l.at == 0 {
		l.top = 0
	}
	l.top = max(0, min(max(l.top, chosen.end-height), chosen.first, len(l.rows)-height))
	end := min(l.top+height, len(l.rows))
	var lines []string
	for i := l.top; i < end; i++ {
		line := l.rows[i]()
		if chosen.first <= i && i < chosen.end {
			line = s.busy.Render("▌") + line[1:]
		}
		lines = append(lines, line)
	}
	if height < l.height {
		lines = append(lines, indent+s.faint.Render(l.outOfSight(end)))
	}
	return lines
}

func (l *list) outOfSight(end int) string {
	before := func(row int) int {
		n, _ := slices.BinarySearchFunc(l.tasks, row, func(t listed, row int) int { return t.first - row })
		return n
	}
	var above, below string
	if n := before(l.top); n > 0 {
		above = fmt.Sprintf("↑ %d more", n)
	}
	if n := len(l.tasks) - before(end); n > 0 {
		below = fmt.Sprintf("↓ %d more", n)
	}
	return dotted(above, below)
}

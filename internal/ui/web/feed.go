package web

import (
	"encoding/json"
	"sync"
	"time"

	"pawl/internal/core"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/query"
	"pawl/internal/safe"
	"pawl/internal/view"
)

const (
	// boardLife is how long a live run's board is reused when no fact is new. Its elapsed times go stale.
	boardLife  = 30 * time.Second
	storyLines = 5
)

// feed follows one run, and keeps what the page is sent of it.
type feed struct {
	mu       sync.Mutex
	follower *query.Follower
	news     news
	// drawn is when the board was made, and updated the last fact in it.
	drawn, updated time.Time
}

// news is a run as the page is sent it, in JSON. The activity is apart, since it is small and changes often.
type news struct {
	board, activity string
	live            bool
}

// activity is what the agents last did, and the end of the run's story.
type activity struct {
	Actions map[plan.TaskID]string `json:"actions"`
	Story   []view.Line            `json:"story"`
}

// poll gives the run as it is now.
func (f *feed) poll() (news, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	changed, err := f.follower.Poll()
	if err != nil {
		return news{}, err
	}
	look, now := f.follower.Look(), time.Now()
	if !look.Updated.Equal(f.updated) || look.Live != f.news.live || look.Live && now.Sub(f.drawn) > boardLife {
		f.news.board, f.news.live = encode(view.BoardOf(look.State, look.Live, now)), look.Live
		f.drawn, f.updated = now, look.Updated
	}
	if changed {
		f.news.activity = encode(f.activity())
	}
	return f.news, nil
}

func (f *feed) activity() activity {
	story := f.follower.Recent()
	latest := activity{
		Actions: map[plan.TaskID]string{},
		Story:   append([]view.Line{}, story[max(0, len(story)-storyLines):]...),
	}
	for _, flight := range f.follower.Look().Flights() {
		if action, ok := f.follower.Action(flight.Step.Task); ok {
			latest.Actions[flight.Step.Task] = safe.Line(action.Text)
		}
	}
	return latest
}

// withTask calls use with one of the run's tasks as it is now. Neither may be kept.
func (f *feed) withTask(id plan.TaskID, use func(*query.Look, *core.Task)) error {
	if _, err := f.poll(); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	t, err := f.follower.Look().Find(id)
	if err != nil {
		return project.Refuse("%v", err)
	}
	use(f.follower.Look(), t)
	return nil
}

func encode[T view.Board | activity | string](value T) string {
	data, _ := json.Marshal(value) // none of these types can fail
	return string(data)
}

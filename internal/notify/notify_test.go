package notify_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pawl/internal/config"
	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/notify"
	"pawl/internal/plan"
	"pawl/internal/testkit/must"
	"pawl/internal/testkit/simrun"
)

var always = []config.Occasion{config.OnComplete, config.OnFailed, config.OnWaiting}

// lines collects text from several goroutines.
type lines struct {
	mu  sync.Mutex
	all []string
}

func (l *lines) add(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = append(l.all, text)
}

func webhook(t *testing.T) (url string, bodies *lines) {
	bodies = new(lines)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies.add(string(body))
	}))
	t.Cleanup(server.Close)
	return server.URL, bodies
}

// follow notifies of the events from the last opening on, as a process that opened the run would, and gives the log.
func follow(t *testing.T, events []event.Event, patience time.Duration, targets ...config.Notify) []string {
	t.Helper()
	opened := 0
	for i, e := range events {
		if _, ok := e.Fact.(*event.RunOpened); ok {
			opened = i + 1
		}
	}
	run := ledger.In(t.TempDir()).Place(event.RunStarted{Run: "run"})
	must.Succeed(t, run.Create())
	writer, err := run.Writer(ledger.Mark{})
	must.Succeed(t, err)
	must.Succeed(t, writer.Append(events[:opened]...))
	must.Succeed(t, writer.Close())
	var log lines
	notifier, err := notify.Start(run, notify.Options{Targets: targets, Patience: patience, Log: log.add})
	must.Succeed(t, err)
	s := core.New()
	for i, e := range events {
		if s.Apply(e); i >= opened {
			notifier.Observe(s, e)()
		}
	}
	notifier.Close(s)
	return log.all
}

// play runs tasks that do as their names say.
func play(tasks ...plan.Task) []event.Event {
	events, _ := simrun.Run{Tasks: tasks, Builds: map[plan.TaskID]time.Duration{"slow": time.Hour}, Tamper: func(step event.Step, result *event.Result) {
		switch step.Task {
		case "asks":
			result.Reply = event.Reply{Verdict: event.Asked, Summary: "<!channel> & <https://example.com|this>?"}
		case "fails":
			result.Reply = event.Reply{Verdict: event.GaveUp, Summary: "too hard"}
		case "broke":
			result.Fault = &event.Fault{Class: event.SetupFault, Code: event.CodeNoCredit, Message: "no credit"}
		}
	}}.Play(time.Unix(0, 0))
	return events
}

// resumed adds an opening in which nothing can go on.
func resumed(events []event.Event) []event.Event {
	opening := events[slices.IndexFunc(events, func(e event.Event) bool { return e.Fact.Type() == "run.opened" })]
	return append(events, opening, events[len(events)-1])
}

func TestEachCauseIsToldOnce(t *testing.T) {
	slow, asks, fails := plan.Task{ID: "slow"}, plan.Task{ID: "asks"}, plan.Task{ID: "fails"}
	unclosed := play(slow)
	unclosed = unclosed[:len(unclosed)-1]
	for name, test := range map[string]struct {
		events []event.Event
		want   []string
	}{
		"all lands":             {play(slow), []string{"complete  "}},
		"the run goes on":       {play(slow, asks, fails), []string{"waiting asks question", "failed fails builder_gave_up", "failed  "}},
		"the run ends with it":  {play(fails), []string{"failed fails builder_gave_up"}},
		"a stop is reached":     {play(slow, plan.Task{ID: "stop", Stop: true, DependsOn: []plan.TaskID{"slow"}}), []string{"waiting stop stop"}},
		"a stop comes first":    {play(plan.Task{ID: "stop", Stop: true}), []string{"waiting stop stop"}},
		"the set-up fails":      {play(plan.Task{ID: "broke"}), []string{"waiting  no_credit"}},
		"resumed, still asking": {resumed(play(slow, asks)), nil},
		"resumed when complete": {resumed(play(slow)), nil},
		"pawl itself fails":     {unclosed, []string{"failed  internal_error"}},
		"interrupted":           {append(slices.Clip(unclosed), event.Event{Fact: &event.RunClosed{State: event.RunInterrupted}}), nil},
	} {
		url, bodies := webhook(t)
		got := follow(t, test.events, time.Minute, config.Notify{Webhook: url, On: always})
		for _, body := range bodies.all {
			var m notify.Message
			must.Succeed(t, json.Unmarshal([]byte(body), &m))
			got = append(got, string(m.Event)+" "+string(m.Task)+" "+string(m.Code))
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestSlackGetsEscapedTextOnTheChosenOccasions(t *testing.T) {
	url, bodies := webhook(t)
	t.Setenv("HOOK", url)
	follow(t, play(plan.Task{ID: "asks"}, plan.Task{ID: "fails"}), time.Minute,
		config.Notify{Webhook: "${HOOK}/path", Format: config.FormatSlack, On: []config.Occasion{config.OnWaiting}})
	var got struct{ Text string }
	must.Succeed(t, json.Unmarshal([]byte(strings.Join(bodies.all, "")), &got))
	if want := "Task asks of specs/tasks waits for you: &lt;!channel&gt; &amp; &lt;https://example.com|this&gt;?\n`pawl answer asks TEXT`"; got.Text != want {
		t.Errorf("got %q, want %q", got.Text, want)
	}
}

func TestAFailedDeliveryIsLoggedWithoutItsURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, _ = io.Copy(io.Discard, r.Body); r.URL.Path {
		case "/secret/hangs":
			<-r.Context().Done()
		case "/secret/moved":
			http.Redirect(w, r, "/secret/hangs", http.StatusFound)
		default:
			panic(http.ErrAbortHandler)
		}
	}))
	defer server.Close()
	for _, test := range []struct {
		target   config.Notify
		patience time.Duration
		want     string
	}{
		{config.Notify{Webhook: server.URL + "/secret/hangs"}, 50 * time.Millisecond, "it took too long"},
		{config.Notify{Command: "sleep 600"}, 50 * time.Millisecond, "it took too long"},
		{config.Notify{Webhook: server.URL + "/secret/moved"}, time.Minute, "answered 302"},
		{config.Notify{Webhook: server.URL + "/secret/drops"}, time.Minute, "EOF"},
		{config.Notify{Webhook: server.URL + "/secret/%zz"}, time.Minute, "not a URL"},
	} {
		test.target.On = always
		log := strings.Join(follow(t, play(plan.Task{ID: "slow"}), test.patience, test.target), "\n")
		if !strings.Contains(log, test.want) || strings.Contains(log, "secret") || strings.Contains(log, "127.0.0.1") {
			t.Errorf("for %+v the log has %q", test.target, log)
		}
	}
}

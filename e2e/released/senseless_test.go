package released_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/ledger"
	"pawl/internal/plan"
	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/must"
	"pawl/internal/view"
)

// recordedFacts gives the finished run's records as "TYPE DATA".
func recordedFacts() (facts []string) {
	for _, entry := range must.Get(txtar.ParseFile(fixturePath("finished"))).Files {
		if filepath.Base(entry.Name) != "ledger.ndjson" {
			continue
		}
		for line := range strings.Lines(string(entry.Data)) {
			facts = append(facts, gjson.Get(line, "type").Str+" "+gjson.Get(line, "data").Raw)
		}
	}
	return facts
}

// forge writes a ledger with valid hashes, as the documentation describes the format.
func forge(run ledger.Run, facts []string) {
	var text []byte
	var hash string
	for i, fact := range facts {
		name, data, _ := strings.Cut(fact, " ")
		body := fmt.Sprintf(`{"seq":%d,"time":"2026-01-01T00:00:00Z","type":"%s","data":%s`, i+1, name, data)
		hash = fmt.Sprintf("%x", sha256.Sum256([]byte(hash+body)))
		text = fmt.Appendf(text, "%s,\"hash\":\"%s\"}\n", body, hash)
	}
	must.Get(0, os.WriteFile(run.Path(), text, 0o600))
}

// open does with a ledger what the commands do: it tells its story, shows its
// state, and asks what is next.
func open(run ledger.Run) error {
	state := core.New()
	if _, err := run.Replay(ledger.Mark{}, state.Apply); err != nil {
		return err
	}
	view.SummaryOf(state, state.Outcome())
	for _, task := range state.Tasks {
		view.DetailOf(state, task, true, state.Updated)
	}
	if len(state.Opened.Policy.Agents) == 0 {
		return nil
	}
	// A process that takes the run brings its own policy.
	state.Apply(event.Event{Fact: &event.RunOpened{Policy: event.Policy{
		Jobs: 2, CheckJobs: 2, Pipeline: true, Builder: "mine", Reviewer: "mine",
		Agents: map[plan.AgentName]event.AgentPolicy{"mine": {Ladder: []plan.Rung{{Agent: "mine"}}}},
	}}})
	if step, ok := state.Next(state.Updated); ok {
		state.Apply(event.Event{Fact: &event.StepStarted{Step: step}})
		state.Job(step, func(plan.TaskID) *plan.Task { return nil }, state.Updated)
	}
	return nil
}

func TestAResultOfNoStepNamesItsLine(t *testing.T) {
	t.Parallel()
	w, _ := restore(t, "finished")
	run, facts := must.Get(harness.LatestRun(ledger.In(filepath.Join(w.Dir, ".git")))), recordedFacts()
	forge(run, facts)
	w.Pawl(0, "verify")
	forge(run, slices.Insert(facts, 3, `step.finished {"key":"unheard-of"}`))
	for _, command := range []string{"status", "log", "verify", "resume"} {
		w.contains(w.Pawl(1, command), "ledger.ndjson:4: this step.finished record does not follow from those before it")
	}
}

// paths lists every value in a JSON document.
func paths(prefix string, value gjson.Result) (all []string) {
	if value.Type == gjson.JSON {
		value.ForEach(func(key, child gjson.Result) bool {
			all = append(append(all, prefix+key.String()), paths(prefix+key.String()+".", child)...)
			return true
		})
	}
	return all
}

// garble drops, repeats or alters one record.
func garble(dice *rand.Rand, facts []string) []string {
	i := dice.IntN(len(facts))
	name, data, _ := strings.Cut(facts[i], " ")
	fields := paths("", gjson.Parse(data))
	if choice := dice.IntN(8); choice == 0 && len(facts) > 1 {
		return slices.Delete(facts, i, i+1)
	} else if choice == 1 || len(fields) == 0 {
		return slices.Insert(facts, dice.IntN(len(facts)), facts[i])
	}
	field := fields[dice.IntN(len(fields))]
	values := map[gjson.Type][]string{
		gjson.Number: {"0", "-1", "7", "9999999999"},
		gjson.String: {`""`, `"a/1"`, `"b/1"`, `"c/1"`, `"nobody"`, `"failed"`, `"waiting"`, `"landed"`, `"pending"`, `"build"`, `"gate"`, `"land"`, `"move"`},
	}[gjson.Get(data, field).Type]
	values = append(values, "null")
	facts[i] = name + " " + must.Get(sjson.SetRaw(data, field, values[dice.IntN(len(values))]))
	return facts
}

func FuzzSenselessFacts(f *testing.F) {
	recorded := recordedFacts()
	for seed := range uint64(300) {
		f.Add(seed, "")
	}
	f.Add(uint64(0), `system.user_decision {"choice":"skip","task":"a/1","to":{"stage":"skipped"}}`)
	f.Add(uint64(0), `task.added {"task":"merge:1","origin":"merge","to":{"stage":"gate"}}`)
	run := ledger.Run{Dir: f.TempDir()}
	f.Fuzz(func(t *testing.T, seed uint64, last string) {
		dice := rand.New(rand.NewPCG(seed, 0))
		facts := slices.Clone(recorded[:1+dice.IntN(len(recorded))])
		for range 1 + dice.IntN(3) {
			facts = garble(dice, facts)
		}
		if last != "" {
			facts = append(facts, last)
		}
		forge(run, facts)
		if err := open(run); err != nil {
			if damage, ok := errors.AsType[*ledger.DamageError](err); !ok || filepath.Dir(damage.File) != run.Dir {
				t.Errorf("the error names no line: %v", err)
			}
		}
	})
}

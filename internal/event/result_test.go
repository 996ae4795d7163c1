package event_test

import (
	"encoding/json"
	"testing"

	"pawl/internal/event"
	"pawl/internal/testkit/must"
)

type proof struct {
	Grade string `json:"grade"`
}

func TestAnOutputStandsBesideItsResultAndComesBack(t *testing.T) {
	data := must.Get(json.Marshal(event.Result{Slot: 2, Output: event.Pack(&proof{Grade: "proven"})}))
	if want := `{"slot":2,"grade":"proven"}`; string(data) != want {
		t.Fatalf("got %s, want %s", data, want)
	}
	var read event.Result
	must.Do(json.Unmarshal(data, &read))
	if again := must.Get(json.Marshal(read)); string(again) != string(data) {
		t.Errorf("passed on unopened, it became %s", again)
	}
	if got, err := event.Unpack[proof](read.Output); err != nil || got.Grade != "proven" || read.Slot != 2 {
		t.Errorf("got %+v and %+v, %v", read, got, err)
	}
}

func TestAnOutputWithInvalidTextCanBeStored(t *testing.T) {
	result := event.Result{Worker: "\xff", Output: event.Pack(&proof{Grade: "\xff"})}
	if err := json.Unmarshal(must.Get(json.Marshal(result)), &result); err != nil {
		t.Error(err)
	}
}

func TestAnOutputOfAnotherTypeIsRefused(t *testing.T) {
	var read event.Result
	must.Do(json.Unmarshal([]byte(`{"grade":7}`), &read))
	for _, output := range []event.Payload{read.Output, event.Pack(&event.Usage{})} {
		if got, err := event.Unpack[proof](output); err == nil {
			t.Errorf("got %+v", got)
		}
	}
}

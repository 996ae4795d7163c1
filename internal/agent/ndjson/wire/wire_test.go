package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the published schemas")

var samples = []string{
	`{"kind":"command","message_id":"m","correlation_id":"c","task_id":"t","idempotency_key":"k","to":{"agent_type":"builder"},"action":"implement","inputs":{"goal":"g"},"version":{"snapshot_id":"s"},"deadline":"2027-01-01T00:00:00Z","retry":{"attempt":0,"max_attempts":6},"priority":0}`,
	`{"kind":"event","message_id":"m","correlation_id":"c","task_id":"t","from":{"agent_type":"orchestration"},"event":"error","payload":{"code":"x"},"artifacts":[{"path":"p","sha256":"sha256:` + strings.Repeat("0a", 32) + `","size":1}],"occurred_at":"2027-01-01T00:00:00Z"}`,
	`{"kind":"heartbeat","agent":{"agent_type":"reviewer","agent_id":"a"},"seq":1,"status":"busy","pid":2,"uptime_s":0.5,"last_activity_at":"2027-01-01T00:00:00Z","stats":{"cpu_pct":1.5,"rss_bytes":9}}`,
	`{"kind":"log","level":"info","message":"m","timestamp":"2027-01-01T00:00:00Z"}`,
}

func TestPublishedSchemasAreThoseInForce(t *testing.T) {
	for _, kind := range kinds {
		schema, err := schemaOf(kind)
		if err != nil {
			t.Fatal(err)
		}
		want, err := json.MarshalIndent(schema, "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		want = append(want, '\n')
		file := filepath.Join("../../../../schemas", "ndjson-"+string(kind)+".json")
		if *update {
			if err := os.WriteFile(file, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(file); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date; run this test with -update", file)
		}
	}
}

func TestMessagesSurviveARoundTrip(t *testing.T) {
	for _, sample := range samples {
		message, err := Parse([]byte(sample))
		if err != nil {
			t.Fatal(err)
		}
		if line, err := Encode(message); err != nil || string(line) != sample+"\n" {
			t.Errorf("got %s, %v\nwant %s", line, err, sample)
		}
	}
}

func TestParseNamesWhatIsWrong(t *testing.T) {
	for _, c := range []struct {
		sample         int
		old, new, want string
	}{
		{0, `"priority":0`, `"priority":0,"extra":1`, "extra"},
		{0, `"implement"`, `"dance"`, "action"},
		{1, `"message_id":"m",`, ``, "message_id"},
		{1, `"orchestration"`, `"planner"`, "agent_type"},
		{1, `sha256:`, `md5:`, "sha256"},
		{1, `2027-01-01T00:00:00Z`, `today`, "today"},
		{2, `,"agent_id":"a"`, ``, "agent_id"},
		{2, `"seq":1`, `"seq":"1"`, "seq"},
		{3, `"info"`, `"debug"`, "level"},
		{3, `"m"`, "\"\xff\"", "UTF-8"},
		{3, samples[3], `[1]`, "not a JSON object"},
	} {
		_, err := Parse([]byte(strings.Replace(samples[c.sample], c.old, c.new, 1)))
		if t.Log(err); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q for %q: got %v, want a word of %q", c.new, c.old, err, c.want)
		}
	}
}

func TestAgentsMaySayMoreThanPawlReads(t *testing.T) {
	if _, err := Parse([]byte(strings.Replace(samples[2], `"cpu_pct"`, `"threads":4,"cpu_pct"`, 1))); err != nil {
		t.Error(err)
	}
}

func TestEncodeRefusesAnOversizedLine(t *testing.T) {
	if _, err := Encode(&Log{Message: strings.Repeat("x", MaxLineBytes)}); !errors.Is(err, ErrOversized) {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, sample := range samples {
		f.Add([]byte(sample))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		message, err := Parse(line)
		switch {
		case (message == nil) == (err == nil):
			t.Fatalf("message %v with error %v", message, err)
		case err != nil && len(err.Error()) > 2<<10:
			t.Fatalf("an error of %d bytes", len(err.Error()))
		case err == nil && !json.Valid(line):
			t.Fatal("accepted what is not JSON")
		}
	})
}

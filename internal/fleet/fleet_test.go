package fleet

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"pawl/internal/agent"
	"pawl/internal/config"
	"pawl/internal/ledger"
)

// connection is what both sides ask before they dial, and it opens no socket.
func TestAServerOffLoopbackNeedsTLS(t *testing.T) {
	for address, allowed := range map[string]bool{
		"localhost:7233": true, "127.0.0.1:7233": true, "[::1]:7233": true,
		"192.0.2.1:7233": false, "0.0.0.0:7233": false, ":7233": false, "temporal.invalid:7233": false, "localhost.invalid:7233": false,
	} {
		if _, err := connection(config.Fleet{Address: address}, ""); allowed != (err == nil) || !allowed && !strings.Contains(err.Error(), "set fleet.tls to true") {
			t.Errorf("%s without TLS: %v", address, err)
		}
		if options, err := connection(config.Fleet{Address: address, TLS: true}, ""); err != nil || options.ConnectionOptions.TLS == nil {
			t.Errorf("%s with TLS: %v", address, err)
		}
	}
}

func TestARemoteHasOneNameWithoutCredentials(t *testing.T) {
	for want, addresses := range map[string][]string{
		"example.com/team/app": {
			"https://example.com/team/app", "https://user:p@ss/word@Example.com/team/app.git/", "https://example.com/team/app?token=x",
			"git@example.com:team/app.git", "ssh://git@example.com:22/team/app.git",
		},
		"/absent/app": {"/absent/app.git", "../app/.git", "file:///absent/app"},
	} {
		for _, address := range addresses {
			if got := nameOf(address, "/absent/checkout"); got != want {
				t.Errorf("%s is named %s, want %s", address, got, want)
			}
		}
	}
}

func TestOverlappingPiecesMakeOneTranscript(t *testing.T) {
	records := ledger.Run{Dir: t.TempDir()}
	if err := records.Create(); err != nil {
		t.Fatal(err)
	}
	piece := func(from, to int) (text []byte) {
		for i := from; i < to; i++ {
			text = append(text, noteLine(time.Unix(int64(i), 0), fmt.Sprint(i))...)
		}
		return text
	}
	var told string
	tell := func(activity agent.Activity) { told += activity.Text }
	first := openTranscript(records, "key", tell)
	first.add(piece(0, 2))
	first.add(piece(1, 3))
	first.add(piece(5, 7))
	openTranscript(records, "key", tell).finish(piece(0, 8))
	if kept, _ := os.ReadFile(records.TracePath("key", ledger.Transcript)); string(kept) != string(piece(0, 8)) || told != "01256347" {
		t.Errorf("told %s, and kept:\n%s", told, kept)
	}
}

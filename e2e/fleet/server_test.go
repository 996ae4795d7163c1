// Package fleet_test drives real workers and coordinators against a real Temporal server on loopback.
package fleet_test

import (
	"bytes"
	"encoding/base64"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/tools"
)

// server is `temporal server start-dev` on a database file.
type server struct {
	dir  string
	port int
	cmd  *exec.Cmd
}

var shared struct {
	sync.Mutex
	*server
}

func TestMain(m *testing.M) {
	// Most of these tests spend their time waiting for heartbeats to be missed.
	_ = flag.Set("test.parallel", "4")
	m.Run()
	if shared.server != nil {
		shared.kill()
		_ = os.RemoveAll(shared.dir)
	}
}

// sharedServer is for the tests that leave it running.
func sharedServer(t testing.TB) *server {
	t.Helper()
	tools.Require(t, "temporal")
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		dir, err := os.MkdirTemp("", "pawl-temporal-")
		if err != nil {
			t.Fatal(err)
		}
		shared.server = &server{dir: dir, port: freePort(t)}
		shared.start(t)
	}
	return shared.server
}

func ownServer(t testing.TB) *server {
	t.Helper()
	s := &server{dir: t.TempDir(), port: freePort(t)}
	s.start(t)
	t.Cleanup(s.kill)
	return s
}

func freePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().(*net.TCPAddr).Port
}

func (s *server) address() string { return fmt.Sprintf("127.0.0.1:%d", s.port) }

func (s *server) command(t testing.TB, args ...string) *exec.Cmd {
	cmd := exec.Command(tools.Require(t, "temporal"), args...)
	cmd.Env = []string{"HOME=" + s.dir, "TEMPORAL_VERSION_CHECK_DISABLED=1", "DO_NOT_TRACK=1"}
	return cmd
}

func (s *server) start(t testing.TB) {
	t.Helper()
	s.cmd = s.command(t, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", strconv.Itoa(s.port), "--db-filename", filepath.Join(s.dir, "db"))
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err == nil {
		defer func() { _ = log.Close() }()
		s.cmd.Stdout, s.cmd.Stderr = log, log
		err = s.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "the server is up", func() bool {
		text, _ := os.ReadFile(log.Name())
		if bytes.Contains(text, []byte("\nError: ")) || bytes.HasPrefix(text, []byte("Error: ")) {
			t.Fatalf("the server did not start:\n%s", text)
		}
		return bytes.Contains(text, fmt.Appendf(nil, ":%d\n", s.port))
	})
}

// kill is kill -9.
func (s *server) kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// stores reports whether the server's database holds the text, plain or within base64, as logs are.
func (s *server) stores(text string) bool {
	forms := []string{text}
	for skip := range 3 {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(text[skip:len(text)-(len(text)-skip)%3])))
	}
	files, _ := filepath.Glob(filepath.Join(s.dir, "db*"))
	for _, file := range files {
		if data, _ := os.ReadFile(file); slices.ContainsFunc(forms, func(form string) bool { return bytes.Contains(data, []byte(form)) }) {
			return true
		}
	}
	return false
}

package fleet_test

import (
	"crypto/tls"
	"crypto/x509"
	"debug/buildinfo"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pawl/internal/plan"
	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/workload"
)

func TestWithoutAServerTheRunCanGoOnLocally(t *testing.T) {
	t.Parallel()
	closed := &server{port: freePort(t)}
	p := newProject(t, closed.address(), oneTask(), "", "")
	expectText(t, p.Pawl(2, "run"), "the Temporal server at "+p.address+" cannot be used", "--local")
	expectText(t, p.Pawl(2, "worker"), "the Temporal server at "+p.address+" cannot be used")
	p.Pawl(0, "run", "--local")
	p.expectNoted("built", "unit-1/1 here")
	// A finished run needs no fleet.
	p.Pawl(0, "run")
}

func TestARunWithoutAWorkerSaysSo(t *testing.T) {
	t.Parallel()
	p := newProject(t, sharedServer(t).address(), oneTask(), `[ "$WORKER" = ant ] && await never`, shortPatience)
	expectText(t, p.Pawl(2, "run"), "no worker answers on the task queue", "`pawl worker`", "--local")

	ant := p.newMachine("ant").serve()
	run := p.Start("run")
	p.awaitNoted("builder", 1)
	ant.Kill()
	expectText(t, run.Expect(3), `\[no_worker\]`, "pawl resume --local")
	p.Pawl(0, "resume", "--local")
	p.expectLanded(1)
	p.expectNoted("built", "unit-1/1 here")
}

func TestAWorkerOfAnotherVersionIsRefused(t *testing.T) {
	t.Parallel()
	p := newProject(t, sharedServer(t).address(), oneTask(), "", "")
	other := harness.Build(t, "./cmd/pawl-fleet", "-ldflags=-s -w -X pawl/internal/version.release=v0.0.1")
	worker := p.newMachine("old").Command(other, "worker", "--name", "old")
	if err := worker.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = worker.Process.Kill(), worker.Wait() }()
	expectText(t, p.Pawl(2, "run"), "the worker old is pawl v0.0.1, and this run is pawl ", "--local")
	expectText(t, p.pawlAlone(filepath.Dir(other), "run"), "pawl-fleet is v0.0.1; install both from one release")
	p.Pawl(0, "run", "--local")
}

// pawlAlone runs a pawl that has nothing beside it, and only git and dir on its PATH. It must refuse.
func (p *project) pawlAlone(dir string, args ...string) string {
	p.t.Helper()
	alone := p.t.TempDir()
	git, err := exec.LookPath("git")
	if err == nil {
		err = os.Symlink(git, filepath.Join(alone, "git"))
	}
	if err == nil {
		err = exec.Command("cp", harness.Binary(p.t), filepath.Join(alone, "alone")).Run()
	}
	if err != nil {
		p.t.Fatal(err)
	}
	cmd := p.Command("sh", append([]string{"-c", `exec "$0" "$@"`, filepath.Join(alone, "alone")}, args...)...)
	cmd.Env = append(cmd.Env, "PATH="+alone+":"+dir)
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 2 {
		p.t.Errorf("%v exited with %d:\n%s", args, cmd.ProcessState.ExitCode(), output)
	}
	return string(output)
}

func TestPawlNamesTheProgramThatItLacks(t *testing.T) {
	t.Parallel()
	p := newProject(t, (&server{port: freePort(t)}).address(), oneTask(), "", "")
	expectText(t, p.pawlAlone("/bin", "run"), "needs the program pawl-fleet", "--local")
	expectText(t, p.pawlAlone("/bin", "worker"), "needs the program pawl-fleet")
}

func TestPawlItselfDoesNotLinkTemporal(t *testing.T) {
	info, err := buildinfo.ReadFile(harness.Binary(t))
	if err != nil || strings.Contains(info.String(), "go.temporal.io") {
		t.Errorf("%v\n%v", err, info)
	}
}

func TestWorkThatTheRemoteRefusedIsNotPaidForAgain(t *testing.T) {
	t.Parallel()
	p := newProject(t, sharedServer(t).address(), oneTask(), "", shortPatience)
	p.Write("../remote.git/hooks/pre-receive", "#!/bin/sh\ngrep -q /result- && [ ! -e \"$OUT/mended\" ] || exit 0\necho over quota\nexit 1\n")
	p.newMachine("ant").serve()
	expectText(t, p.Pawl(3, "run"), `\[remote_unreachable\]: on ant: `, "over quota")
	p.release("mended")
	p.configure("")
	p.Pawl(0, "resume")
	p.expectLanded(1)
	if p.expectNoted("built", "unit-1/1 ant"); p.Status().CostUSD != 0.25 {
		t.Errorf("the run cost %v", p.Status().CostUSD)
	}
}

func TestChecksAreNotBoundByTheCoordinatorsCores(t *testing.T) {
	t.Parallel()
	tasks := runtime.NumCPU() + 1
	// No check passes until all of them are running.
	check := fmt.Sprintf(`echo yes >> "$OUT/checks"; until [ $(wc -l < "$OUT/checks") -ge %d ]; do sleep 0.05; done`, tasks)
	units := workload.Layers(tasks, 1)
	for i := range units {
		units[i].DependsOn = nil
	}
	p := newProject(t, sharedServer(t).address(), units.Files(func(plan.TaskID) string { return check }), "", fmt.Sprint("jobs: ", tasks))
	p.newMachine("ant").serve("--slots", fmt.Sprint(tasks))
	p.Pawl(0, "run")
	p.expectLanded(tasks)
}

func TestAWorkerServesOnlyItsOwnRemotes(t *testing.T) {
	t.Parallel()
	address := sharedServer(t).address()
	first, second := newProject(t, address, oneTask(), "", ""), newProject(t, address, oneTask(), "", "")
	second.queue = first.queue
	second.configure("")
	m := first.newMachine("ant")
	worker := m.serve()
	expectText(t, second.Pawl(2, "run"), "the worker ant serves only .*remote, and this run uses .*remote;")
	second.expectNoted("builder")
	signal(t, worker, os.Interrupt)
	worker.Expect(0)

	m.Env = append(m.Env, "OUT="+second.Out)
	m.serve(".", second.newMachine("ant").Dir)
	second.Pawl(0, "run")
	second.expectNoted("built", "unit-1/1 ant")

	first.configure("agents: {mine: {kind: command, command: [./absent.sh]}}")
	expectText(t, first.Pawl(2, "run"), "the worker ant lacks the agent mine")
	first.configure(first.fleetSection("remote: elsewhere"))
	expectText(t, first.Pawl(2, "run"), `has no remote "elsewhere"`)
	first.Write(".gitattributes", "*.png filter=lfs diff=lfs merge=lfs -text\n")
	first.Commit("Use LFS")
	expectText(t, first.Pawl(2, "run"), "uses Git LFS")
}

// guarded puts TLS, a client certificate and an API key in front of a server, and gives the PEM of its certificate and key.
func guarded(t *testing.T, s *server, apiKey string) (address, certificate, key string) {
	t.Helper()
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.address()})
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	proxy.Transport, proxy.ErrorLog = transport, log.New(io.Discard, "", 0)
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+apiKey {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	front.EnableHTTP2, front.TLS, front.Config.ErrorLog = true, &tls.Config{ClientAuth: tls.RequireAnyClientCert}, proxy.ErrorLog
	front.StartTLS()
	t.Cleanup(front.Close)
	private, err := x509.MarshalPKCS8PrivateKey(front.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	encode := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return front.Listener.Addr().String(), encode("CERTIFICATE", front.Certificate().Raw), encode("PRIVATE KEY", private)
}

func TestTLSAndAnAPIKeyReachAGuardedServer(t *testing.T) {
	t.Parallel()
	const apiKey = "the-fleets-api-key"
	address, certificate, key := guarded(t, sharedServer(t), apiKey)
	p := newProject(t, address, oneTask(), `echo "[$FLEET_KEY]" > "$OUT/seen"`, "")
	section := p.fleetSection("tls: true, ca_file: ~/cert.pem, cert_file: ~/cert.pem, key_file: ~/key.pem, api_key_env: FLEET_KEY")
	m := p.newMachine("ant")
	p.configure(section)
	m.Write("pawl.yaml", section)
	for _, w := range []*harness.World{p.World, m.World} {
		w.Write("../home/cert.pem", certificate)
		w.Write("../home/key.pem", key)
	}
	expectText(t, p.Pawl(2, "run"), "FLEET_KEY, which is empty here")
	p.Env = append(p.Env, "FLEET_KEY=wrong")
	expectText(t, p.Pawl(2, "run"), "cannot be used: .*Unauthorized")
	p.Env, m.Env = append(p.Env, "FLEET_KEY="+apiKey), append(m.Env, "FLEET_KEY="+apiKey)
	m.serve()
	p.Pawl(0, "run")
	p.expectNoted("seen", "[]")
}

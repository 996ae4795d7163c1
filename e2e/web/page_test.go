package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"pawl/internal/event"
	"pawl/internal/testkit/harness"
	"pawl/internal/view"
)

// project is a chain of tasks app/1, app/2 and so on with these titles, for an agent that follows the rules.
func project(t testing.TB, rules string, titles ...string) *harness.World {
	t.Helper()
	files := map[string]string{
		"pawl.yaml": "agents: {mine: {kind: scripted, command: [./agent.yaml]}}\nroles: {builder: mine, reviewer: mine}\n" +
			"ladder: [{model: small}, {model: large}]\n",
		"agent.yaml":                             rules + "\n- {role: reviewer, reply: {status: approved}}\n- {run: 'echo built >> work.txt', reply: {ok: true, cost_usd: 0.25}}\n",
		"specs/tasks/app/IMPLEMENTATION_PLAN.md": "---\nunit: app\n---\n",
	}
	for i, title := range titles {
		deps := ""
		if i > 0 {
			deps = fmt.Sprint(i)
		}
		files[fmt.Sprintf("specs/tasks/app/%02d-task.md", i+1)] =
			fmt.Sprintf("---\ntask: %d\nstatus: pending\nbackpressure: cat work.txt\ndepends_on: [%s]\n---\n# %s\n", i+1, deps, title)
	}
	return harness.New(t, files)
}

// held is a rule for a build that says something, and then waits to be released.
const held = `- {task: app/1, role: builder, say: Reading the schema, run: 'until [ -e "$OUT/go" ]; do sleep 0.05; done; echo first > work.txt', reply: {ok: true, cost_usd: 0.5}}`

func TestThePageFollowsALiveRunAndAnswersAQuestion(t *testing.T) {
	t.Parallel()
	w := project(t, held+`
- {task: app/1, role: reviewer, reply: {status: approved, findings: [{path: work.txt, line: 1, comment: Name it better}]}}
- {task: app/2, role: builder, prompt_contains: "The answer: teal", run: echo teal >> work.txt}
- {task: app/2, role: builder, reply: {ok: false, question: "Which colour?"}}`, "Schema", "Theme", "Docs")
	b := newTab(t)
	run, address := served(t, w, "run", "--web")
	b.do(chromedp.Navigate(address))
	b.hasNode("app/1", "running")
	b.hasNode("app/3", "critical")
	b.shows("#active", "until [ -e")

	b.click("#controls [value=pause]")
	b.shows("#state", "paused")
	if state := w.Status().State; state != event.RunPaused {
		t.Errorf("the run is %s", state)
	}
	b.click("#controls [value=resume]")
	b.shows("#state", "running")
	release(t, w, "go")

	b.shows("#needs", "Which colour?")
	b.click("#needs textarea")
	b.press("te")
	b.hasNode("app/1", "complete")
	b.hasNode("app/3", "blocked")
	b.shows("#costs", "$0.50")
	b.shows("#timeline", "slot 1")
	b.click(`#graph [data-task="app/1"]`)
	for tab, text := range map[string]string{"Transcript": "Reading the schema", "Checks": "first", "Findings": "Name it better", "Diff": "+first"} {
		b.click("[data-tab=" + tab + "]")
		b.shows("#pane", text)
	}
	b.press(kb.Escape)

	// What was typed has outlasted the updates.
	b.click("#needs textarea")
	b.press(kb.End + "al" + kb.Enter)
	run.Expect(0)
	b.shows("#state", "complete")
	b.shows("#rungs", "3 of 3")
	if got := w.Git("show", "pawl/specs-tasks:work.txt"); got != "first\nteal\nbuilt" {
		t.Errorf("the branch has %q", got)
	}
}

func TestThePageReconnectsAfterARestart(t *testing.T) {
	t.Parallel()
	w := project(t, held, "Schema", "Theme")
	b := newTab(t)
	run, address := served(t, w, "run", "--web")
	b.do(chromedp.Navigate(address))
	b.hasNode("app/1", "running")
	eval[bool](b, "window.neverReloaded = true")

	run.Kill()
	b.shows("#banner", "pawl has exited")
	run, again := served(t, w, "resume", "--web")
	if again != address {
		t.Fatalf("the page moved from %s to %s", address, again)
	}
	b.until(`document.getElementById("banner").hidden && window.neverReloaded`)
	release(t, w, "go")
	run.Expect(0)
	b.hasNode("app/2", "complete")

	if info, err := os.Stat(filepath.Join(w.Dir, ".git", "pawl", "web.json")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the kept address: %v, %v", info, err)
	}
}

func TestThePageSteersAStoppedRunAndShowsPastOnes(t *testing.T) {
	t.Parallel()
	w := project(t, `
- {role: builder, prompt_contains: use a map, run: echo map > work.txt}
- {task: app/1, role: builder, reply: {ok: false, reason: too slow}}`, "Index", "Search")
	_, address := served(t, w, "web")
	b := open(t, address)
	b.shows("#banner", "no run yet")

	w.Pawl(1, "run")
	first := w.Status().Run
	b.shows("#state", "failed")
	b.shows("#needs", "too slow")
	b.shows("#rungs", "0 of 1")
	b.click("#needs textarea")
	b.press("use a map")
	b.click("#needs [value=escalate]")
	b.hasNode("app/1", "pending")
	w.Pawl(0, "resume")
	if task := w.Status().Tasks[0]; task.State != view.Complete || task.Model != "large" {
		t.Errorf("after a retry on the top rung: %+v", task)
	}

	w.Git("branch", "-D", "pawl/specs-tasks")
	w.Pawl(1, "run")
	b.until(`document.querySelectorAll("#controls option").length === 3`)
	b.shows("#state", "failed")
	eval[bool](b, "window.confirm = () => true, true")
	b.click("#needs [value=skip]")
	b.hasNode("app/1", "skipped")

	b.do(chromedp.Navigate(address + "&run=" + string(first)))
	b.shows("#state", "complete")
}

func TestThePageWorksByKeyboardAndAtPhoneWidth(t *testing.T) {
	t.Parallel()
	_, address := served(t, record(t, simulated(214), 0.5).World, "web")
	b := newTab(t)
	b.do(chromedp.EmulateViewport(360, 740), chromedp.Navigate(address))
	b.until(`document.querySelectorAll("#graph .node").length === 214`)
	if overlaps := eval[[]string](b, `{
		const boxes = [...document.querySelectorAll("#graph .node rect")].map((e) => [e.parentNode.dataset.task, e.getBoundingClientRect()]);
		boxes.filter(([id, a]) => boxes.some(([other, b]) => id !== other && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).map(([id]) => id)
	}`); len(overlaps) > 0 {
		t.Errorf("these overlap: %v", overlaps)
	}
	if width := eval[int](b, "document.documentElement.scrollWidth"); width > 360 {
		t.Errorf("the page is %d wide", width)
	}

	// chromedp types the slash although the page has taken the key.
	b.press("/" + kb.Backspace + "unit-7/2" + kb.Enter)
	b.shows("#drawer-title", "unit-7/2")
	b.press(kb.Escape)
	b.until(`!document.getElementById("drawer").open`)

	b.press(kb.Tab + kb.Tab)
	focused := func() string { return eval[string](b, `document.activeElement.dataset.task ?? ""`) }
	visited := []string{focused()}
	for _, key := range []string{kb.ArrowRight, kb.ArrowDown, kb.ArrowUp} {
		b.press(key)
		visited = append(visited, focused())
	}
	if slices.Contains(visited, "") || len(slices.Compact(slices.Clone(visited))) < 3 {
		t.Fatalf("the arrow keys went through %q", visited)
	}
	b.press(kb.Enter)
	b.shows("#drawer-title", visited[3])
}

func TestTextStaysTextAndSecretsStayHidden(t *testing.T) {
	t.Parallel()
	const (
		secret = "sk-not-a-real-key-0123456789"
		markup = `</script><img src=x onerror="window.ran=1"> $(touch ran) {{scripts}}`
	)
	// A value that the starting commit holds is no secret, so the agent's fixture spells it with an escape. A file with
	// a secret in it would not land.
	written := fmt.Sprintf("%q", markup+" \x1b[2J\u202e ")
	said := strings.TrimSuffix(written, `"`) + fmt.Sprintf(`\x%x%s"`, secret[0], secret[1:])
	w := project(t, fmt.Sprintf(`
- {task: app/1, role: builder, say: %[1]s, write: {work.txt: %[2]s}}
- {task: app/1, role: reviewer, reply: {status: approved, findings: [{path: %[1]s, comment: %[1]s}]}}
- {task: app/2, role: builder, reply: {ok: false, question: %[1]s}}`, said, written), "-rf "+markup+" \x1b[31m", "Ask")
	w.Env = append(w.Env, "DEPLOY_TOKEN="+secret)
	w.Pawl(3, "run")
	report := filepath.Join(w.Out, "report.html")
	w.Pawl(0, "report", "-o", report)
	_, address := served(t, w, "web")

	b := newTab(t)
	for address, tabs := range map[string][]string{address: {"Transcript", "Checks", "Findings", "Diff"}, "file://" + report: {"Checks", "Findings"}} {
		b.do(chromedp.Navigate(address))
		b.shows("#tasks", "-rf "+markup)
		b.shows("#needs", markup)
		b.hasNode("app/2", "waiting")
		b.shows("#rungs", "1 of 1")
		b.click(`#graph [data-task="app/1"]`)
		for _, tab := range tabs {
			b.click("[data-tab=" + tab + "]")
			b.shows("#pane", markup)
			if text := eval[string](b, "document.body.innerText + document.title"); strings.Contains(text, secret) || strings.ContainsAny(text, "\x1b\u202e") {
				t.Errorf("%s of %s shows:\n%q", tab, address, text)
			}
			if eval[bool](b, `Boolean(window.ran || document.querySelector("img"))`) {
				t.Errorf("markup took effect in %s of %s", tab, address)
			}
		}
		const loadedElsewhere = `performance.getEntriesByType("resource").map((r) => r.name)
			.filter((name) => !["/api/", "/js/"].some((path) => name.startsWith(location.origin + path)))`
		if others := eval[[]string](b, loadedElsewhere); len(others) > 0 {
			t.Errorf("%s loaded %v", address, others)
		}
	}
	for _, format := range []string{"html", "markdown"} {
		if text := w.Pawl(0, "report", "--format", format); strings.Contains(text, secret) || strings.Contains(text, "<img") || strings.Contains(text, "\x1b") {
			t.Errorf("the %s report holds the secret, markup or an escape", format)
		}
	}
}

package pull

import (
	"testing"
	"time"

	"pawl/internal/config"
	"pawl/internal/event"
	"pawl/internal/forge"
	"pawl/internal/gitid"
)

// ready is a pull request that may be merged.
func ready() *situation {
	began := time.Unix(0, 0)
	return &situation{
		standing: standing{
			Pull: event.Pull{Stage: event.PullInReview, Number: 1, Pushed: "tip", Described: "tip", Settled: "green"},
			tip:  "tip", alike: []gitid.Commit{"before-a-clean-merge", "tip"}, atRest: true, merging: true,
		},
		seen: &sight{
			pull:    forge.Pull{Head: "tip", Open: true, Mergeable: true},
			remarks: []forge.Remark{{Author: "a", Writer: true, Verdict: event.Approved, Commit: "tip", Text: "Good."}},
			checks:  []forge.Check{{State: forge.Passed}}, baseIn: true, headIn: true,
		},
		rules: config.PullRequests{Poll: 30 * time.Second, CISettle: 2 * time.Minute, CIWait: time.Hour, ReviewWait: 24 * time.Hour},
		now:   began, since: began, watched: watch{digest: "green"},
	}
}

func TestDecisions(t *testing.T) {
	says := func(remarks ...forge.Remark) func(*situation) {
		return func(s *situation) { s.seen.remarks = append(s.seen.remarks, remarks...) }
	}
	ci := func(state forge.CheckState) func(*situation) {
		return func(s *situation) { s.seen.checks = append(s.seen.checks, forge.Check{State: state}) }
	}
	after := func(d time.Duration) func(*situation) { return func(s *situation) { s.now = s.now.Add(d) } }
	read := func(s *situation) { s.noteChecks(s.now) }
	stored := func(s *situation) { s.Settled = s.watched.digest }
	noCI := func(s *situation) { s.seen.checks = nil }
	required := func(s *situation) { s.seen.required = []forge.Requirement{{Name: "test"}} }
	withheld := func(s *situation) { s.seen.ciWithheld = true }
	blocked := func(s *situation) { s.seen.pull.Blocked = true }
	refused := func(s *situation) { s.refusal = refusal{at: s.now, head: "tip", remarks: 1} }
	behind := func(s *situation) { s.seen.baseIn = false }
	unreviewed := func(s *situation) { s.seen.remarks = nil }
	noMerge := func(s *situation) { s.merging = false }
	objects := forge.Remark{Author: "b", Writer: true, Verdict: event.ChangesRequested}
	type changes = []func(*situation)
	for name, c := range map[string]struct {
		changes changes
		want    act
		code    event.Code
	}{
		"approved and green":         {nil, actMerge, ""},
		"without --merge":            {changes{noMerge}, actFinish, ""},
		"nobody is waited for":       {changes{noMerge, unreviewed}, actFinish, ""},
		"approved before a merge":    {changes{func(s *situation) { s.seen.remarks[0].Commit = "before-a-clean-merge" }}, actMerge, ""},
		"approved other code":        {changes{func(s *situation) { s.seen.remarks[0].Commit = "old" }}, actWait, ""},
		"approved by a reader":       {changes{func(s *situation) { s.seen.remarks[0].Writer = false }}, actWait, ""},
		"approval dismissed":         {changes{func(s *situation) { s.seen.remarks[0].Verdict = event.Dismissed }}, actWait, ""},
		"another objects":            {changes{says(objects)}, actWait, ""},
		"and then approves":          {changes{says(objects, forge.Remark{Author: "b", Writer: true, Verdict: event.Approved})}, actMerge, ""},
		"a reader objects":           {changes{says(forge.Remark{Verdict: event.ChangesRequested, Text: "No."})}, actMerge, ""},
		"a comment":                  {changes{says(forge.Remark{Writer: true, Text: "Rename it."})}, actFeedBack, ""},
		"pawl's own comment":         {changes{says(forge.Remark{Writer: true, Text: mark("run", "a/feedback:1")})}, actMerge, ""},
		"no approval for a day":      {changes{unreviewed, after(24 * time.Hour)}, actHold, event.CodePullUnapproved},
		"CI failed":                  {changes{ci(forge.Failed)}, actFeedBack, ""},
		"CI failed and runs on":      {changes{ci(forge.Failed), ci(forge.Pending)}, actWait, ""},
		"CI was cancelled":           {changes{ci(forge.Halted)}, actHold, event.CodeCIFailed},
		"CI never ends":              {changes{noMerge, ci(forge.Pending), after(time.Hour)}, actHold, event.CodeCIUnfinished},
		"CI may yet start":           {changes{noCI, read}, actWait, ""},
		"there is no CI":             {changes{noCI, read, after(2 * time.Minute), read, stored}, actMerge, ""},
		"there was CI before":        {changes{noCI, after(2 * time.Minute), func(s *situation) { s.HasCI = true }}, actWait, ""},
		"more checks may come":       {changes{read, after(time.Minute), read}, actWait, ""},
		"no more came":               {changes{read, after(2 * time.Minute), read}, actNoteSettled, ""},
		"nobody looked since":        {changes{read, after(2 * time.Minute)}, actWait, ""},
		"another came":               {changes{read, after(2 * time.Minute), ci(forge.Passed), read}, actWait, ""},
		"checks keep coming":         {changes{after(time.Hour), read}, actHold, event.CodeCIUnfinished},
		"a required check is due":    {changes{required}, actWait, ""},
		"and never comes":            {changes{required, after(time.Hour)}, actHold, event.CodeCIUnfinished},
		"and another has failed":     {changes{required, ci(forge.Failed)}, actFeedBack, ""},
		"it has passed":              {changes{required, func(s *situation) { s.seen.checks[0].Name = "test" }}, actMerge, ""},
		"CI is withheld":             {changes{withheld}, actHold, event.CodeCINotStarted},
		"a person started it":        {changes{withheld, func(s *situation) { s.seen.checks[0].Native = true }}, actMerge, ""},
		"the rules are not met":      {changes{blocked}, actWait, ""},
		"not for a day":              {changes{blocked, after(24 * time.Hour)}, actHold, event.CodePullUnapproved},
		"which only --merge minds":   {changes{blocked, noMerge}, actFinish, ""},
		"the merge was refused":      {changes{refused}, actWait, ""},
		"a while ago":                {changes{refused, after(10 * time.Minute)}, actMerge, ""},
		"a day ago":                  {changes{refused, after(24 * time.Hour)}, actHold, event.CodePullUnapproved},
		"before another approval":    {changes{refused, says(forge.Remark{Verdict: event.Approved})}, actMerge, ""},
		"mergeable is null":          {changes{func(s *situation) { s.seen.pull.Mergeable = false }}, actWait, ""},
		"the push is not shown yet":  {changes{func(s *situation) { s.seen.pull.Head = "old" }}, actWait, ""},
		"the base moved":             {changes{behind}, actTakeBase, ""},
		"it moved during the review": {changes{behind, unreviewed}, actWait, ""},
		"it keeps moving":            {changes{behind, func(s *situation) { s.catchUps = maxCatchUps }}, actHold, event.CodeBaseBusy},
	} {
		s := ready()
		for _, change := range c.changes {
			change(s)
		}
		if got, why := s.decide(); got != c.want || why != nil && why.Code != c.code {
			t.Errorf("%s: act %d (%v), want %d (%s)", name, got, why, c.want, c.code)
		}
	}
}

package step

import (
	"pawl/internal/agent"
	"pawl/internal/event"
)

func (p *Performer) hide(texts ...*string) {
	for _, text := range texts {
		*text = p.Redactor.String(*text)
	}
}

func (p *Performer) redactFault(fault *event.Fault) *event.Fault {
	if fault == nil {
		return nil
	}
	redacted := *fault
	p.hide(&redacted.Message, &redacted.Fix)
	return &redacted
}

// redactOutcome hides secrets in everything that an agent said.
func (p *Performer) redactOutcome(outcome *agent.Outcome) {
	outcome.Fault = p.redactFault(outcome.Fault)
	reply := &outcome.Reply
	p.hide(&reply.Summary, &reply.Subject, &reply.Unchanged, &reply.Said)
	for i := range reply.Findings {
		p.hide(&reply.Findings[i].Path, &reply.Findings[i].Comment)
	}
	for i := range reply.Questions {
		p.hide(&reply.Questions[i])
	}
	for i := range outcome.Artifacts {
		p.hide(&outcome.Artifacts[i].Content)
	}
	if reply.Tests != nil {
		p.hide(&reply.Tests.Summary)
	}
	if proposal := reply.Proposal; proposal != nil {
		p.hide(&proposal.Notes)
		for i := range proposal.Tasks {
			p.hide(&proposal.Tasks[i].Title, &proposal.Tasks[i].Body, &proposal.Tasks[i].Check)
		}
	}
}

// redactPaths hides a secret that was made part of a file's name.
func (p *Performer) redactPaths(result *event.Result) {
	for _, texts := range [][]string{result.Changed, result.Dropped, result.Flags} {
		for i := range texts {
			p.hide(&texts[i])
		}
	}
	for i := range result.Ignored {
		p.hide(&result.Ignored[i].Path, &result.Ignored[i].Rule)
	}
	for i := range result.Artifacts {
		p.hide(&result.Artifacts[i].Path)
	}
}

package step

import (
	"context"
	"strings"

	"pawl/internal/agent"
	"pawl/internal/event"
	"pawl/internal/prompt"
)

// Prompt gives what the job's agent would be sent.
func (p *Performer) Prompt(ctx context.Context, job Job) (string, error) {
	request, err := p.request(ctx, &job)
	return request.Prompt, err
}

// request words the job for its agent.
func (p *Performer) request(ctx context.Context, job *Job) (Request, error) {
	brief, timeouts := job.Brief, p.Config.Timeouts
	request := Request{Step: &job.Step, Restarts: brief.Restarts, BudgetUSD: brief.BudgetUSD}
	data := prompt.Data{Brief: brief, Call: *job.Call, Spec: job.Spec, Protected: p.guardFor(job).summary(), Queue: job.isQueue()}
	var name prompt.Name
	var err error
	switch job.Kind {
	case event.StepReview:
		name, request.Timeout, request.ReadOnly = prompt.Review, timeouts.Review, true
		data.Diff, data.Fix, err = p.diffs(ctx, brief)
	case event.StepUpkeep:
		name, request.Timeout = prompt.Upkeep, timeouts.UpdateSpec
		data.Diff, _, err = p.diffs(ctx, brief)
	default:
		name, request.Timeout = prompt.Build, timeouts.Implement
	}
	if err != nil {
		return request, err
	}
	request.Inputs = agent.Inputs{
		Title: brief.Title, Goal: strings.TrimSpace(brief.Title + "\n\n" + brief.Body), Checks: brief.Own, Files: brief.Files,
		Findings: brief.Findings, Diff: data.Diff, SpecPath: job.Spec,
	}
	if request.Prompt, err = p.Prompts.Render(name, data); err != nil || name != prompt.Build {
		return request, err
	}
	evidence, err := p.Prompts.Render(prompt.Evidence, data)
	request.Inputs.Evidence = strings.TrimSpace(evidence)
	return request, err
}

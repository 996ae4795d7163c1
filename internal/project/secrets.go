package project

import (
	"context"

	"pawl/internal/config"
	"pawl/internal/core"
	"pawl/internal/event"
	"pawl/internal/gitid"
	"pawl/internal/step"
)

// Secrets gives the known secrets to a command that has no performer. Such a
// command also works while pawl.yaml is broken, and then goes without its settings.
func (p *Project) Secrets(ctx context.Context, start gitid.Rev) (step.Secrets, error) {
	cfg, _ := p.config()
	if cfg == nil {
		cfg = &config.Config{}
	}
	return step.FindSecrets(ctx, p.Repo, cfg, start)
}

// KeepSecretsOut redacts a person's words, and refuses work of theirs that holds a secret.
func (p *Project) KeepSecretsOut(ctx context.Context, start gitid.Rev, decision *event.Decision) error {
	if decision.Text == "" && decision.Work.IsZero() {
		return nil
	}
	secrets, err := p.Secrets(ctx, start)
	if err != nil {
		return err
	}
	decision.Text = secrets.Redactor.String(decision.Text)
	leaks, err := secrets.Leaks(ctx, decision.Work.Base.Tree, decision.Work.Head.Tree)
	if err != nil || len(leaks) == 0 {
		return err
	}
	return Refuse("%s", core.LeakReason(leaks).Message)
}

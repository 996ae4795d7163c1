package acp

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"pawl/internal/agent"
	"pawl/internal/event"
)

// selectRung sets the model and the effort, as far as the agent offers a choice.
func (c *conversation) selectRung(ctx context.Context, opened session) error {
	changed, err := c.selectModel(ctx, opened)
	if fault, refused := errors.AsType[*event.Fault](err); refused && fault.Class == event.WorkFault {
		return agent.NewFault(event.CodeUnknownModel,
			fmt.Sprintf("the agent refused the model %q: %s", c.call.Rung.Model, fault.Message))
	}
	if err != nil {
		return err
	}
	option := changed.option(sdk.SessionConfigOptionCategoryThoughtLevel)
	if option == nil || option.Options.Ungrouped == nil {
		return nil
	}
	for _, top := range []string{"max", "xhigh", "high"} {
		for _, offered := range *option.Options.Ungrouped {
			if effort := agent.Effort(c.call.Rung.Thinking, top); string(offered.Value) == effort && effort != "" {
				_, err = c.set(ctx, option, effort)
				return err
			}
		}
	}
	return nil
}

func (c *conversation) selectModel(ctx context.Context, opened session) (session, error) {
	wanted, option := c.call.Rung.Model, opened.option(sdk.SessionConfigOptionCategoryModel)
	if option != nil {
		c.model = string(option.CurrentValue)
	} else if opened.Models != nil {
		c.model = opened.Models.CurrentModelID
	}
	switch {
	case wanted == "" || wanted == c.model:
		return opened, nil
	case option != nil:
		c.model = wanted
		return c.set(ctx, option, wanted)
	case opened.Models != nil:
		c.model = wanted
		return request[session](ctx, c, "session/set_model",
			map[string]string{"sessionId": c.checkpoint.Session, "modelId": wanted})
	}
	c.call.Tell(agent.Noted, fmt.Sprintf("the agent offers no choice of model, so %q is not used", wanted))
	return opened, nil
}

func (c *conversation) set(ctx context.Context, option *sdk.SessionConfigOptionSelect, value string) (session, error) {
	return request[session](ctx, c, sdk.AgentMethodSessionSetConfigOption,
		sdk.SetSessionConfigOptionValueId{
			SessionId: c.id(), ConfigId: option.Id, Value: sdk.SessionConfigValueId(value),
		})
}

func (s session) option(category sdk.SessionConfigOptionCategory) *sdk.SessionConfigOptionSelect {
	for _, option := range s.ConfigOptions {
		if option.Select != nil && option.Select.Category != nil && *option.Select.Category == category {
			return option.Select
		}
	}
	return nil
}

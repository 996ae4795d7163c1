package wire

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"pawl/internal/agent"
	"pawl/internal/plan"
)

// ObjectOf gives the JSON fields of a struct.
func ObjectOf[T any](fields T) (Object, error) {
	text, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	var object Object
	return object, json.Unmarshal(text, &object)
}

// As reads an object into a struct.
func As[T any](object Object) (fields T, err error) {
	text, err := json.Marshal(object)
	if err == nil {
		err = json.Unmarshal(text, &fields)
	}
	return fields, err
}

// Inputs are what pawl puts in a command's inputs.
type Inputs struct {
	agent.Inputs
	Prompt    string        `json:"prompt"`
	Model     string        `json:"model,omitempty"`
	Thinking  plan.Thinking `json:"thinking,omitempty"`
	Attempt   int           `json:"attempt,omitempty"`
	Round     int           `json:"round,omitempty"`
	BudgetUSD float64       `json:"budget_usd,omitempty"`
}

const pathSuffix = "_path"

// Fit moves the biggest inputs into files under dir until the command fits on a
// line, and gives that line. Text is written as it is, and anything else as JSON.
func (c *Command) Fit(dir string) ([]byte, error) {
	for {
		line, err := Encode(c)
		name := c.biggestInput()
		if err == nil || name == "" {
			return line, err
		}
		if err := c.moveToFile(name, dir); err != nil {
			return nil, fmt.Errorf("write the input %q to a file: %w", name, err)
		}
	}
}

func (c *Command) biggestInput() (biggest string) {
	for name, value := range c.Inputs {
		if !strings.HasSuffix(name, pathSuffix) && len(value) > len(c.Inputs[biggest]) {
			biggest = name
		}
	}
	return biggest
}

func (c *Command) moveToFile(name, dir string) error {
	file, content := name+".json", []byte(c.Inputs[name])
	if text := ""; json.Unmarshal(content, &text) == nil {
		file, content = name+".txt", []byte(text)
	}
	// The agent can write to dir, so a link that it left there is not followed.
	root, err := os.OpenRoot(filepath.Dir(dir))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := root.MkdirAll(filepath.Base(dir), 0o700); err != nil {
		return err
	}
	if err := root.WriteFile(filepath.Join(filepath.Base(dir), file), content, 0o600); err != nil {
		return err
	}
	delete(c.Inputs, name)
	c.Inputs[name+pathSuffix], err = json.Marshal(filepath.Join(dir, file))
	return err
}

// Call gives the request that the command stands for, without its surroundings.
// Of the inputs that were sent by path, it reads the prompt.
func (c *Command) Call() (agent.Call, error) {
	in, err := As[struct {
		Inputs
		PromptPath string `json:"prompt_path"`
	}](c.Inputs)
	if err == nil && in.PromptPath != "" {
		var prompt []byte
		prompt, err = os.ReadFile(in.PromptPath)
		in.Prompt = string(prompt)
	}
	return agent.Call{
		Key: c.IdempotencyKey, Task: c.TaskID, Role: c.To.Type.Role(), Action: c.Action,
		Rung:    plan.Rung{Model: in.Model, Thinking: in.Thinking},
		Attempt: in.Attempt, Round: in.Round, Restart: c.Retry.Attempt,
		Prompt: in.Prompt, Inputs: in.Inputs.Inputs, BudgetUSD: in.BudgetUSD,
	}, err
}

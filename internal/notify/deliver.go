package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"pawl/internal/config"
	"pawl/internal/proc"
)

// deliver gives errors that hold no part of a webhook's URL, which is often its secret.
func deliver(ctx context.Context, target config.Notify, dir string, m *Message) (err error) {
	switch {
	case target.Command != "":
		err = runCommand(ctx, target.Command, dir, m)
	case target.Format == config.FormatSlack:
		err = post(ctx, config.Expand(target.Webhook), m.slack())
	default:
		err = post(ctx, config.Expand(target.Webhook), *m)
	}
	if err != nil && ctx.Err() != nil {
		return errors.New("it took too long")
	}
	return err
}

func post[Body Message | slackMessage](ctx context.Context, address string, body Body) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(data))
	if err != nil || request.URL.Hostname() == "" {
		return errors.New("its webhook is not a URL; is its variable set?")
	}
	request.Header.Set("Content-Type", "application/json")
	// A redirect would be followed without the body, and look like success.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return errors.New(strings.ReplaceAll(failure.Err.Error(), request.URL.Hostname(), "HOST"))
	} else if err != nil {
		return err
	}
	_ = response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

// runCommand drops the command's output, which may show what it was given to log in with.
func runCommand(ctx context.Context, command, dir string, m *Message) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	exit, err := proc.Run(ctx, proc.Direct, proc.Command{
		Args: proc.Shell(command), Dir: dir, Env: m.environment(), Stdin: bytes.NewReader(append(data, '\n')),
	})
	switch {
	case err != nil || exit.OK():
		return err
	case exit.Ending == proc.Exited:
		return fmt.Errorf("the command exited with %d", exit.Code)
	}
	return errors.New("the command was killed")
}

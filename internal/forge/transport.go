package forge

import (
	"context"
	"net/http"
	"time"
)

const requestTimeout = time.Minute

type paceKey struct{}

// Paced gives a context in which wait is called before every HTTP request, each further page included.
func Paced(ctx context.Context, wait func(context.Context) error) context.Context {
	return context.WithValue(ctx, paceKey{}, wait)
}

// Transport carries every request of a Forge. It waits as Paced says, and only then starts the time limit.
type Transport struct{}

// RoundTrip implements http.RoundTripper.
func (Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if wait, paced := request.Context().Value(paceKey{}).(func(context.Context) error); paced {
		if err := wait(request.Context()); err != nil {
			return nil, err
		}
	}
	once := http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return once.Do(request)
}

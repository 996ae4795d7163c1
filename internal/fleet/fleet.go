// Package fleet performs a run's builds, checks, reviews and spec upkeep on other
// machines, each as a standalone Temporal activity. Temporal does the queueing,
// the heartbeats and the retries; code travels through a git remote; and every
// decision stays with the coordinator. Only cmd/pawl-fleet links this package.
package fleet

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"pawl/internal/config"
)

// Temporal is the fleet that runs on a Temporal server.
type Temporal struct{}

// callTimeout bounds one call to the server.
const callTimeout = 10 * time.Second

// pace is timeouts.heartbeat, from which the fleet's other times follow.
type pace time.Duration

// quickestPace leaves a heartbeat the time to cross a network.
const quickestPace = pace(100 * time.Millisecond)

// beat is the time between heartbeats. They carry cancellation and the live transcript, so it stays short.
func (p pace) beat() time.Duration { return min(time.Duration(p)/2, 2*time.Second) }

// silence is how long a worker may be silent before its step goes to another.
func (p pace) silence() time.Duration { return 3 * time.Duration(p) }

// patience is how long an outage is sat out.
func (p pace) patience() time.Duration { return 30 * time.Duration(p) }

// persist tries once, and then again until the patience is used up or ctx ends.
// failed hears of each error that is followed by another try.
func (p pace) persist(ctx context.Context, try func() error, failed func(error)) error {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.MaxInterval = 100*time.Millisecond, time.Duration(p)
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, try() },
		backoff.WithBackOff(delays), backoff.WithMaxElapsedTime(p.patience()),
		backoff.WithNotify(func(err error, _ time.Duration) { failed(err) }))
	return err
}

// dial connects to the server. Paths in the settings start at root.
func dial(
	ctx context.Context, settings config.Fleet, root, identity string, logger *slog.Logger,
) (client.Client, error) {
	options, err := connection(settings, root)
	if err != nil {
		return nil, err
	}
	options.Identity, options.Logger = identity, log.NewStructuredLogger(logger)
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	connected, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, unreachable(settings, err)
	}
	return connected, nil
}

// connection says how to reach the server, or why it must not be tried.
func connection(settings config.Fleet, root string) (options client.Options, err error) {
	options.HostPort, options.Namespace = settings.Address, settings.Namespace
	host, _, err := net.SplitHostPort(settings.Address)
	if err != nil {
		return options, fmt.Errorf("%q is not an address; write it like localhost:7233", settings.Address)
	}
	if settings.TLS {
		if options.ConnectionOptions.TLS, err = certificates(settings, root); err != nil {
			return options, err
		}
	} else if isLoopback(host) {
		options.ConnectionOptions.TLSDisabled = true
	} else {
		return options, fmt.Errorf("the Temporal server %s is not on loopback and fleet.tls is off, "+
			"so anyone on the network could have commands run on the workers; set fleet.tls to true in %s",
			settings.Address, config.FileName)
	}
	if settings.APIKeyEnv != "" {
		key := os.Getenv(settings.APIKeyEnv)
		if key == "" {
			return options, fmt.Errorf("fleet.api_key_env names %s, which is empty here; export it", settings.APIKeyEnv)
		}
		options.Credentials = client.NewAPIKeyStaticCredentials(key)
	}
	return options, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func certificates(settings config.Fleet, root string) (*tls.Config, error) {
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if settings.CAFile != "" {
		authority, err := os.ReadFile(config.Resolve(root, settings.CAFile))
		if err != nil {
			return nil, fmt.Errorf("fleet.ca_file: %w", err)
		}
		secure.RootCAs = x509.NewCertPool()
		if !secure.RootCAs.AppendCertsFromPEM(authority) {
			return nil, fmt.Errorf("fleet.ca_file: %s holds no PEM certificate", settings.CAFile)
		}
	}
	if settings.CertFile != "" {
		certFile, keyFile := config.Resolve(root, settings.CertFile), config.Resolve(root, settings.KeyFile)
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return nil, fmt.Errorf("fleet.cert_file and fleet.key_file: %w", err)
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	return secure, nil
}

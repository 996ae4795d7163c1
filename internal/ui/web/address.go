package web

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"pawl/internal/ledger"
	"pawl/internal/project"
)

// address is kept from one process to the next, so that an open page finds pawl again.
type address struct {
	Port  uint16 `json:"port"`
	Token string `json:"token"`
}

// endpoint is a listener on loopback, and the token that opens it.
type endpoint struct {
	net.Listener
	address
	// kept is held by the one process that serves at the kept address.
	kept *flock.Flock
}

// openEndpoint listens on the given port; for 0, on the kept one if that is free.
func openEndpoint(store ledger.Store, port uint16) (*endpoint, error) {
	if err := os.MkdirAll(store.Dir, 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(store.Dir, "web.json")
	e := &endpoint{kept: flock.New(path + ".lock")}
	first, err := e.kept.TryLock()
	if err == nil && first {
		e.address = keptAddress(path)
	}
	if err == nil {
		err = e.listen(port)
	}
	if err != nil {
		return nil, errors.Join(err, e.kept.Close())
	}
	if first {
		data, _ := json.Marshal(e.address)
		if err := renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(store.Dir)); err != nil {
			return nil, errors.Join(err, e.Close(), e.kept.Close())
		}
	}
	return e, nil
}

// keptAddress gives the zero address for a file that is missing or damaged, and so is to be replaced.
func keptAddress(path string) (kept address) {
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &kept) != nil || kept.Token == "" {
		return address{}
	}
	return kept
}

func (e *endpoint) listen(port uint16) (err error) {
	if e.Port != 0 && (port == 0 || port == e.Port) {
		if e.Listener, err = listenOn(e.Port); err == nil {
			return nil
		}
	}
	if e.Listener, err = listenOn(port); err != nil {
		return project.Refuse("cannot serve the page: %v; name another --port, or none", err)
	}
	// A page left open offers its token to whatever has the old port, so a new port gets a new token.
	e.address = address{Port: netip.MustParseAddrPort(e.Addr().String()).Port(), Token: rand.Text()}
	return nil
}

func listenOn(port uint16) (net.Listener, error) {
	return net.Listen("tcp4", fmt.Sprintf("127.0.0.1:%d", port))
}

package web

import (
	"net/http"
	"net/netip"

	"pawl/internal/proc"
)

// onlyPeople refuses a request from an agent, a check or a hook, even one that has found the token.
func (s *Server) onlyPeople(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := s.requirePerson(r); err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) requirePerson(r *http.Request) error {
	client, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return err
	}
	senders, err := proc.LoopbackPeers(r.Context(), client, netip.MustParseAddrPort(s.endpoint.Addr().String()))
	if err != nil {
		return err
	}
	return s.project.RequirePerson(senders...)
}

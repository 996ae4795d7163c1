package web

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"
)

// guard lets through only the page itself, and programs that hold the token.
// The token is not a cookie, since a browser sends those to every port of a host.
func guard(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		switch origin := r.Header.Get("Origin"); {
		case !isLoopback(r.Host):
			http.Error(w, "pawl answers only to 127.0.0.1 and localhost", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "pawl answers no other site", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(tokenOf(r)), []byte(token)) != 1:
			header.Set("WWW-Authenticate", "Bearer")
			http.Error(w, "open the address that `pawl web` prints, with its token", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopback refuses a name that someone else could point at this machine. Any
// port will do, so that the page can be reached through an SSH tunnel.
func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "127.0.0.1" || name == "localhost"
}

func tokenOf(r *http.Request) string {
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		return token
	}
	return r.URL.Query().Get("token")
}

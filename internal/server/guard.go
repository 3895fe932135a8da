package server

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// Any port is fine, as through an SSH tunnel: DNS rebinding needs a foreign name.
var loopbackNames = []string{"127.0.0.1", "localhost", "::1"}

// guardBrowser keeps other web pages away from the daemon, and lets the window's page in.
func guardBrowser(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
		header.Set("Vary", "Origin")

		if !slices.Contains(loopbackNames, (&url.URL{Host: r.Host}).Hostname()) {
			writeError(w, api.Errorf(api.CodeForbidden, "The daemon does not answer to the Host %q. Reach it as 127.0.0.1 or localhost.", r.Host))
			return
		}
		switch origin := r.Header.Get("Origin"); {
		case origin == "" || origin == "http://"+r.Host:
		case !isWindow(origin):
			writeError(w, api.Errorf(api.CodeForbidden, "Pages from the Origin %q may not call the daemon. Use the Spinney window, or run `spinney open`.", origin))
			return
		default:
			header.Set("Access-Control-Allow-Origin", origin)
			if r.Method == http.MethodOptions {
				header.Set("Access-Control-Allow-Methods", "GET, POST, PATCH, DELETE")
				header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Last-Event-ID, Range, "+api.IdempotencyHeader)
				header.Set("Access-Control-Max-Age", "7200")
				w.WriteHeader(http.StatusNoContent)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

// isWindow knows the origins that Wails gives its page: on Linux and macOS, on Windows, and under `wails dev`.
func isWindow(origin string) bool {
	return origin == "wails://wails" || origin == "http://wails.localhost" || strings.HasPrefix(origin, "wails://wails.localhost:")
}

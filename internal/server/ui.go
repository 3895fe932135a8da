package server

import (
	"io/fs"
	"net/http"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// serveUI serves the built UI, which holds no secret and so needs no token.
func serveUI(assets fs.FS) http.Handler {
	files := http.FileServerFS(assets)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := fs.Stat(assets, "index.html"); err != nil {
			writeError(w, api.Errorf(api.CodeNotFound, "This spinney was built without the UI. Build it with `make cli`."))
			return
		}
		// The page carries its own policy, since the window needs it too. This part works only as a header.
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
		if strings.HasPrefix(r.URL.Path, "/assets/") { // named by content
			w.Header().Set("Cache-Control", "max-age=31536000, immutable")
		}
		files.ServeHTTP(w, r)
	})
}

// Package frontend embeds the built UI, so that each binary is a single file.
package frontend

import (
	"embed"
	"io/fs"
)

//go:embed all:dist
var dist embed.FS

// Assets returns the UI's files, with index.html at the top.
// It is empty in a binary that was compiled before the UI was built.
func Assets() fs.FS {
	assets, err := fs.Sub(dist, "dist/app")
	if err != nil {
		panic(err) // only for a malformed path, and this one is constant
	}
	return assets
}

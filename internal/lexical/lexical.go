// Package lexical works on paths and text as they are written. It follows no links and reads no disk.
package lexical

import "path/filepath"

// Below returns a path as it is from dir, with slashes, and whether it is dir or inside it. Nothing is inside an empty dir.
func Below(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return filepath.ToSlash(relative), dir != "" && err == nil && filepath.IsLocal(relative)
}

// Within reports whether path is dir or inside it.
func Within(dir, path string) bool {
	_, within := Below(dir, path)
	return within
}

// Absolute returns a path in full and in its shortest form. One that is relative counts from dir.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

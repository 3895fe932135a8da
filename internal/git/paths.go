package git

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Folders yields the folders above a path, nearest first.
func Folders(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := strings.LastIndexByte(path, '/'); end > 0; end = strings.LastIndexByte(path[:end], '/') {
			if !yield(path[:end]) {
				return
			}
		}
	}
}

// NamePaths lists the first few paths for a message. They are quoted, because a name can hold anything.
func NamePaths(paths []string) string {
	const most = 5
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		names = append(names, strconv.Quote(path))
	}
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(paths)-most)
	}
	return strings.Join(names, ", ")
}

//go:build !linux

package artifact

import "os"

// hasWriter cannot tell here, so a file counts as whole once it has stopped changing.
func hasWriter(*os.File) bool { return false }

package git

import "io/fs"

// isOwn leaves the judgement of a Windows owner to git.
func isOwn(fs.FileInfo) bool { return false }

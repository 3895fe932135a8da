package rooted

import (
	"io/fs"
	"os"
)

// copyOwner leaves the file with what it inherits from its folder.
func copyOwner(*os.File, fs.FileInfo) {}

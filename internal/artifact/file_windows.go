package artifact

import "io/fs"

// hasOtherNames need not know here, where no sandbox keeps a command from copying what it could link to.
func hasOtherNames(fs.FileInfo) bool { return false }

package oplog

import "github.com/spinney-app/spinney/backend/api"

// CouldNotWrite reports whether git failed to write, as on a full disk, which a plan must not work around.
func CouldNotWrite(err error) bool {
	return err != nil && failedWrite.MatchString(err.Error()+api.AsError(err).Output)
}

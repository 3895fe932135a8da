package harness

import "github.com/spinney-app/spinney/backend/api"

// Commands replaces the list of what the harness itself takes after a slash.
type Commands struct{ Offered []api.Command }

func (Commands) isUpdate() {}

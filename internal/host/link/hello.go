package link

import (
	"cmp"
	"regexp"

	"github.com/spinney-app/spinney/backend/api"
)

// Version rises with each change to what daemons say to one another. Oldest is the lowest that this one still speaks.
const (
	Version = 3
	Oldest  = 1
)

// AttachPath answers with the daemon's About, and stays open for as long as the daemon runs. It never changes.
const AttachPath = Prefix + "attach"

// About is what a daemon says of itself to one that links to it. Fields are only ever added.
type About struct {
	// ID is its database's. With another, the site is a different one or was wiped, and old cursors mean nothing.
	ID       string `json:"id"`
	Version  string `json:"version"`
	Platform string `json:"platform"`
	Home     string `json:"home"`
	PID      int    `json:"pid"`

	Link   int `json:"link"`
	Oldest int `json:"oldest"`
	// Outdated means that the program which it was started from has since been replaced by an upload.
	Outdated bool `json:"outdated"`
	// InUse means that restarting an outdated one would interrupt something: a turn, a terminal or another link.
	InUse bool `json:"inUse"`
}

// Hello is the last thing that the far end says before the link begins.
type Hello struct {
	About
	Token string `json:"token"`
}

var word = regexp.MustCompile(`^[\w.+/-]{1,128}$`)

func (h *Hello) check(name string) error {
	h.Version, h.Home = api.OneLine(h.Version, 64), cleanText(h.Home, maxPathBytes)
	if h.Link < Oldest || h.Oldest > Version {
		fix := "Run `spinney daemon stop` there when no agent is working, and connect again; or give the host a home of its own in the settings."
		if h.Outdated {
			fix = "It is still in use, so it was left running. Connect again once its turns and terminals have ended, or after `spinney daemon stop` there, and it is replaced."
		}
		return api.Errorf(api.CodeVersionMismatch, "The daemon on %s is version %s, which this one, %s, cannot work with. %s", name, cmp.Or(h.Version, "unknown"), api.Version, fix)
	}
	if !word.MatchString(h.ID) || !word.MatchString(h.Platform) || !word.MatchString(h.Token) {
		return api.Errorf(api.CodeHostFailed, "What answered on %s did not describe itself as a Spinney daemon does.", name)
	}
	return nil
}

package cloud

import "github.com/spinney-app/spinney/backend/api"

// NeedsDaemon reports whether restarting this daemon for an upgrade would interrupt something of an agent's.
// In a pod only what keeps it awake counts: its scripts start each time that it does, so it would never be upgraded.
func (r *Resident) NeedsDaemon(a api.Agent) bool {
	if a.Moving = nil; r.inPod { // a move outlasts a restart, and needs the link that is being made
		return r.needsPod(a)
	}
	hasDesktop, _ := r.opts.Desktop(a.ID)
	return a.Host == api.HostLocal && (pending(a) || hasDesktop || len(r.opts.Terminals.Programs(a.ID)) > 0)
}

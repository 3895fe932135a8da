package host

import (
	"crypto/sha256"
	"fmt"
)

// PodName names the pod that an agent has on a host. Two hosts may share a namespace, and an agent may have a pod on each.
func PodName(hostName, agentID string) string {
	return fmt.Sprintf("spinney-%s-%.2x", agentID, sha256.Sum256([]byte(hostName)))
}

// IsFor reports whether the site is the pod that was made for an agent.
func (s Site) IsFor(agentID string) bool { return s.Pod == PodName(s.Host, agentID) }

package setup

import (
	"context"
	"net"
	"slices"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// The range lies above the ports that servers default to, and below those that systems hand out for connections.
const (
	firstPort, lastPort = 20000, 32000
	portsEach           = 10
)

// AssignPorts sees that each worktree among an agent's checkouts has ten ports that are reserved for it, and sets
// Port to the first. Roots in one worktree share them. Port is 0 when none are left, which need not stop an agent.
func AssignPorts(ctx context.Context, tx *store.Tx, agentID string, checkouts []api.Checkout) error {
	own, err := tx.AgentPorts(ctx, agentID)
	if err != nil {
		return err
	}
	byWorktree := map[string]int{}
	for i, checkout := range checkouts {
		if !LacksPorts(checkout, own) {
			continue
		}
		top, err := git.FindTop(checkout.Path)
		if err != nil {
			return err
		}
		if byWorktree[top] == 0 {
			if byWorktree[top], err = reservePorts(ctx, tx, agentID); err != nil {
				return err
			}
		}
		checkouts[i].Port = byWorktree[top]
	}
	return nil
}

// LacksPorts reports whether a checkout is a worktree whose ports are not among those reserved for its agent.
func LacksPorts(checkout api.Checkout, reserved []int64) bool {
	return checkout.Kind == api.CheckoutWorktree && !slices.Contains(reserved, int64(checkout.Port))
}

// reservePorts takes a range that nothing listens on. A discarded agent's is taken last, so that a restore finds it unchanged.
func reservePorts(ctx context.Context, tx *store.Tx, agentID string) (int, error) {
	taken, err := tx.ReservedPorts(ctx)
	if err != nil {
		return 0, err
	}
	var free []int64
	for port := int64(firstPort); port < lastPort; port += portsEach {
		if _, found := slices.BinarySearch(taken, port); !found {
			free = append(free, port)
		}
	}
	spare, err := tx.DiscardedAgentsPorts(ctx)
	if err != nil {
		return 0, err
	}
	for _, port := range slices.Concat(free, spare) {
		if unused(int(port)) {
			return int(port), tx.ReservePort(ctx, db.ReservePortParams{Port: port, AgentID: agentID})
		}
	}
	return 0, nil
}

func unused(first int) bool {
	for port := first; port < first+portsEach; port++ {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			return false
		}
		_ = listener.Close()
	}
	return true
}

package setup

import (
	"context"
	"net"
	"os"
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
	// PortsEach is the size of a range.
	PortsEach = 10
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

// FirstPort returns the first of the ten ports for what runs in one of an agent's checkouts. A main checkout has none of its
// own, so it borrows a range of the agent's that no worktree uses, and one is reserved if need be. It is 0 when none are left.
func FirstPort(ctx context.Context, tx *store.Tx, agent api.Agent, checkout api.Checkout) (int, error) {
	own, err := tx.AgentPorts(ctx, agent.ID)
	if err != nil {
		return 0, err
	}
	if slices.Contains(own, int64(checkout.Port)) {
		return checkout.Port, nil
	}
	own = slices.DeleteFunc(own, func(port int64) bool {
		return slices.ContainsFunc(agent.Checkouts, func(other api.Checkout) bool { return int64(other.Port) == port })
	})
	if len(own) > 0 {
		return int(slices.Min(own)), nil
	}
	return reservePorts(ctx, tx, agent.ID)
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
	for port := lowestPort(); port < lastPort; port += PortsEach {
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

// lowestPort lets daemons with different homes, which do not know one another's ranges, keep apart.
func lowestPort() int64 {
	port, _ := strconv.ParseInt(os.Getenv("SPINNEY_LOWEST_PORT"), 10, 64)
	return min(max(port, firstPort), lastPort-PortsEach) / PortsEach * PortsEach
}

func unused(first int) bool {
	for port := first; port < first+PortsEach; port++ {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			return false
		}
		_ = listener.Close()
	}
	return true
}

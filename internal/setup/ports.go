package setup

import (
	"context"
	"net"
	"slices"
	"strconv"

	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// The range lies above the ports that servers default to, and below those that systems hand out for connections.
const (
	firstPort, lastPort = 20000, 32000
	portsEach           = 10
)

// ReservePorts gives a worktree ten ports that no other has and nothing listens on, and
// returns the first. It returns 0 when none are left, which need not stop an agent.
func ReservePorts(ctx context.Context, tx *store.Tx, agentID string) (int, error) {
	taken, err := tx.ReservedPorts(ctx)
	if err != nil {
		return 0, err
	}
	for port := firstPort; port < lastPort; port += portsEach {
		if _, found := slices.BinarySearch(taken, int64(port)); !found && unused(port) {
			return port, tx.ReservePort(ctx, db.ReservePortParams{Port: int64(port), AgentID: agentID})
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

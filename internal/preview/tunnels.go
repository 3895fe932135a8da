package preview

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/store"
)

// maxTunnels is for one agent.
const maxTunnels = 32

// tunnels brings the pages of remote agents to ports of this machine. The system chooses each port: a
// host that could would be able to take the place of a local service. A tunnel keeps its port through a lost link.
type tunnels struct {
	store   *store.Store
	sites   Sites
	running sync.WaitGroup

	mu      sync.Mutex
	ofAgent map[string]*agentTunnels
	closed  bool
}

type agentTunnels struct {
	agent api.Agent
	// ports maps those of the host to those here.
	ports map[int]int
	life  context.Context
	end   context.CancelFunc
}

// open returns the address here of a page on an agent's machine.
func (t *tunnels) open(agent api.Agent, page string) (string, error) {
	parsed, err := url.Parse(page)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() != "localhost" || parsed.User != nil || len(page) > maxLineBytes {
		return "", errors.New("its address is not one on localhost")
	}
	far, err := strconv.ParseUint(parsed.Port(), 10, 16)
	if err != nil || far == 0 {
		return "", errors.New("its address has no port")
	}
	near, err := t.portFor(agent, int(far))
	if err != nil {
		return "", err
	}
	parsed.Host = fmt.Sprint("localhost:", near)
	return parsed.String(), nil
}

func (t *tunnels) portFor(agent api.Agent, far int) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return 0, errors.New("the daemon is stopping")
	}
	own := t.ofAgent[agent.ID]
	if own == nil || own.life.Err() != nil || hasLeft(own.agent, agent) {
		t.forget(agent.ID)
		own = &agentTunnels{agent: agent, ports: map[int]int{}}
		own.life, own.end = context.WithCancel(context.Background())
		t.ofAgent[agent.ID] = own
		t.running.Go(func() { t.endOnLeaving(own) })
	}
	if near, ok := own.ports[far]; ok {
		return near, nil
	} else if len(own.ports) == maxTunnels {
		return 0, fmt.Errorf("the agent already has %d tunnels", maxTunnels)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	own.ports[far] = listener.Addr().(*net.TCPAddr).Port
	context.AfterFunc(own.life, func() { _ = listener.Close() })
	t.running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				own.end() // if it failed by itself, the next listing makes new ones
				return
			}
			t.running.Go(func() { t.relay(own, conn, far) })
		}
	})
	return own.ports[far], nil
}

func (t *tunnels) relay(own *agentTunnels, near net.Conn, port int) {
	ctx, end := context.WithCancel(own.life)
	defer end()
	context.AfterFunc(ctx, func() { _ = near.Close() })
	far, err := t.sites.DialPort(ctx, own.agent, port)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = far.Close() })
	t.running.Go(func() {
		defer end()
		_, _ = io.Copy(far, near)
	})
	_, _ = io.Copy(near, far)
}

// hasLeft reports whether an agent is no longer where it was, and so has no script running there.
func hasLeft(was, now api.Agent) bool {
	return now.Remote == nil || now.Discarded != nil || host.SiteOf(now) != host.SiteOf(was)
}

func (t *tunnels) endOnLeaving(own *agentTunnels) {
	judge := func(now api.Agent) {
		if now.ID == own.agent.ID && hasLeft(own.agent, now) {
			own.end()
		}
	}
	follower := store.Follower{
		Store: t.store, Kinds: []api.EventKind{api.EventAgentUpdated},
		Begin: func(tx *store.Tx) error {
			now, err := tx.Agent(own.agent.ID)
			judge(now)
			return err
		},
		Handle: func(event api.Event) error {
			if event.Agent != nil {
				judge(*event.Agent)
			}
			return nil
		},
	}
	for own.life.Err() == nil {
		select {
		case <-t.store.Round(own.life, "cannot follow an agent that has tunnels", follower.CatchUp):
		case <-own.life.Done():
		}
	}
}

// keepFor closes an agent's tunnels if none of these scripts is running. One that restarts its server keeps its address.
func (t *tunnels) keepFor(agent api.Agent, list api.RunScripts) {
	if !slices.ContainsFunc(list.Scripts, api.RunScript.Running) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.forget(agent.ID)
	}
}

// forget needs the lock.
func (t *tunnels) forget(agentID string) {
	if own := t.ofAgent[agentID]; own != nil {
		own.end()
		delete(t.ofAgent, agentID)
	}
}

func (t *tunnels) close() {
	t.mu.Lock()
	t.closed = true
	for id := range t.ofAgent {
		t.forget(id)
	}
	t.mu.Unlock()
	t.running.Wait()
}

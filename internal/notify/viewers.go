package notify

import (
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
)

// requestBacklog bounds what waits for a viewer that has stopped reading. The rest is dropped: its sidebar still tells.
const requestBacklog = 64

// Viewing is a viewer's place among those that are connected.
type Viewing struct {
	id       string
	all      *viewers
	requests chan api.ViewerRequest
	state    api.Viewer // guarded by all.mu
}

type viewers struct {
	// changed wakes Watch.
	changed chan struct{}

	mu sync.Mutex
	// list ends with the one that was last focused.
	list []*Viewing
}

// Join adds a viewer until it leaves. It replaces one with the same ID, whose connection may be dead.
func (n *Notifier) Join(id string) *Viewing {
	v := &Viewing{id: id, all: &n.viewers, requests: make(chan api.ViewerRequest, requestBacklog)}
	n.viewers.mu.Lock()
	defer n.viewers.mu.Unlock()
	n.viewers.list = slices.Insert(slices.DeleteFunc(n.viewers.list, v.isSameAs), 0, v)
	return v
}

// isSameAs holds across a viewer's connections. Either may be nil, for the system.
func (v *Viewing) isSameAs(other *Viewing) bool {
	return v == other || (v != nil && other != nil && v.id == other.id)
}

// rejoined returns a viewer's present connection, or nil. A page keeps its notifications while its stream is cut.
func (all *viewers) rejoined(v *Viewing) *Viewing {
	all.mu.Lock()
	defer all.mu.Unlock()
	if i := slices.IndexFunc(all.list, v.isSameAs); i >= 0 {
		return all.list[i]
	}
	return nil
}

// Requests yields what the viewer is asked to do.
func (v *Viewing) Requests() <-chan api.ViewerRequest { return v.requests }

// Leave forgets what the viewer showed.
func (v *Viewing) Leave() {
	v.all.mu.Lock()
	defer v.all.mu.Unlock()
	v.all.list = slices.DeleteFunc(v.all.list, func(other *Viewing) bool { return other == v })
}

func (v *Viewing) ask(action api.ViewerAction, note api.Notification) {
	select {
	case v.requests <- api.ViewerRequest{Action: action, Notification: note}:
	default:
	}
}

// Report records what a viewer now shows.
func (n *Notifier) Report(id string, state api.Viewer) error {
	all := &n.viewers
	all.mu.Lock()
	defer all.mu.Unlock()
	i := slices.IndexFunc(all.list, func(v *Viewing) bool { return v.id == id })
	if i < 0 {
		return api.Errorf(api.CodeNotFound, "No event stream is open for the viewer %q. Open /v1/events with that ID as viewer first.", id)
	}
	v := all.list[i]
	if v.state = state; state.Focused {
		all.list = append(slices.Delete(all.list, i, i+1), v)
	}
	select {
	case all.changed <- struct{}{}:
	default:
	}
	return nil
}

// latest returns the last focused of the viewers that pass a test, or nil.
func (all *viewers) latest(test func(api.Viewer) bool) *Viewing {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, v := range slices.Backward(all.list) {
		if test(v.state) {
			return v
		}
	}
	return nil
}

func (all *viewers) shows(agentID string, focused bool) bool {
	return all.latest(func(v api.Viewer) bool { return v.Focused == focused && slices.Contains(v.Shown, agentID) }) != nil
}

func isDesktop(v api.Viewer) bool   { return v.Desktop }
func isFocused(v api.Viewer) bool   { return v.Focused }
func canNotify(v api.Viewer) bool   { return v.Notifies }
func showsInside(v api.Viewer) bool { return v.Focused && v.Inside }

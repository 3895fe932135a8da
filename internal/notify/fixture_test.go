package notify

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// fixture is a notifier on a real event log, with a clock that the test moves. It stands in for the system itself.
type fixture struct {
	*Notifier
	t      *testing.T
	store  *store.Store
	clicks chan string

	mu       sync.Mutex
	settings api.NotificationSettings
	broken   error
	alerts   int
	screen   []api.Notification
	opened   []string
}

// scenario runs test with a notifier that began after the agents in before were saved.
func scenario(t *testing.T, test func(*testing.T, *fixture), before ...api.Agent) {
	synctest.Test(t, func(t *testing.T) {
		st, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "spinney.db"))
		require.NoError(t, err)
		defer func() { require.NoError(t, st.Close()) }()
		require.NoError(t, st.Write(t.Context(), func(tx *store.Tx) error { return tx.PutWorkspace(api.Workspace{ID: "shop"}) }))
		f := &fixture{t: t, store: st, clicks: make(chan string), settings: api.NotificationSettings{Done: true, Failed: true, NeedsYou: true}}
		f.save(before...)
		f.Notifier = New(Options{
			Store: st, System: f,
			Settings: func() (now api.NotificationSettings) { f.with(func() { now = f.settings }); return now },
			Open:     func(id string) { f.with(func() { f.opened = append(f.opened, id) }) },
		})
		ctx, stop := context.WithCancel(t.Context())
		var watching sync.WaitGroup
		watching.Go(func() { f.Watch(ctx) })
		defer watching.Wait()
		defer stop()
		synctest.Wait()
		test(t, f)
	})
}

func (f *fixture) with(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (f *fixture) Name(context.Context) (name string, err error) {
	f.with(func() { err = f.broken })
	return "the fixture", err
}

func (f *fixture) Show(ctx context.Context, note api.Notification) error {
	_, err := f.Name(ctx)
	if err == nil {
		f.Withdraw(ctx, note.ID)
		f.with(func() { f.alerts, f.screen = f.alerts+1, append(f.screen, note) })
	}
	return err
}

func (f *fixture) Withdraw(_ context.Context, id string) {
	f.with(func() {
		f.screen = slices.DeleteFunc(f.screen, func(note api.Notification) bool { return note.ID == id })
	})
}

func (f *fixture) Clicks() <-chan string { return f.clicks }
func (f *fixture) Close()                {}

// agent is in its first turn, or has just ended it.
func agent(id string, status api.Status, changes ...func(*api.Agent)) api.Agent {
	a := api.Agent{ID: id, Title: "Agent " + id, Workspace: "shop", Status: status, Turns: 1, CreatedAt: time.Now().AddDate(50, 0, 0)}
	a.Unread = !a.InTurn()
	for _, change := range changes {
		change(&a)
	}
	return a
}

func (f *fixture) save(agents ...api.Agent) {
	for _, a := range agents {
		require.NoError(f.t, f.store.Write(f.t.Context(), func(tx *store.Tx) error { return tx.PutAgent(a) }))
	}
	synctest.Wait()
}

// settle lets pending news fall due, and returns what the system then has on screen, each as "title: body".
func (f *fixture) settle() (texts []string) {
	time.Sleep(settleTime)
	synctest.Wait()
	f.with(func() {
		for _, note := range f.screen {
			texts = append(texts, note.Title+": "+note.Body)
		}
	})
	return texts
}

func (f *fixture) click() {
	var id string
	f.with(func() { id = f.screen[0].ID })
	f.clicks <- id
	synctest.Wait()
}

func (f *fixture) view(id string, state api.Viewer) *Viewing {
	viewing := f.Join(id)
	f.report(id, state)
	return viewing
}

func (f *fixture) report(id string, state api.Viewer) {
	require.NoError(f.t, f.Report(id, state))
	synctest.Wait()
}

// asked returns what a viewer has been asked since the last call, each as "action agent".
func asked(v *Viewing) (requests []string) {
	for len(v.requests) > 0 {
		request := <-v.Requests()
		requests = append(requests, string(request.Action)+" "+request.Notification.AgentID)
	}
	return requests
}

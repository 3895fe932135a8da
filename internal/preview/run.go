package preview

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/terminal"
)

const (
	firstPause, longestPause = 50 * time.Millisecond, 500 * time.Millisecond
	// afterOutput is how long a page is looked for after a script prints, since some announce one just before it is there.
	afterOutput = 3 * time.Second
	// recheckPause spaces out the checks that a script which prints is still serving.
	recheckPause = time.Second
)

// run is one run of a script.
type run struct {
	script   setup.Script
	terminal *terminal.Terminal
	program  *terminal.Program
	printed  *printed
	changed  func()
	// settled is closed once its end has been recorded.
	settled chan struct{}

	mu    sync.Mutex
	about api.ScriptRun
}

func (r *run) is(root, name string) bool {
	return r.script.Checkout.Root == root && r.script.Name == name
}

func (r *run) isIn(agent api.Agent) bool {
	return slices.ContainsFunc(agent.Checkouts, func(c api.Checkout) bool { return c.Path == r.script.Checkout.Path })
}

func (r *run) describe() api.ScriptRun {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.about
}

func (r *run) ended() bool { return r.describe().State.Ended() }

func (r *run) update(change func(*api.ScriptRun)) {
	r.mu.Lock()
	before := r.about
	change(&r.about)
	same := reflect.DeepEqual(before, r.about)
	r.mu.Unlock()
	if !same {
		r.changed()
	}
}

func (r *run) stop(reason string) {
	r.program.End(reason)
	<-r.settled
}

// watch keeps the run's state true until it has ended.
func (r *run) watch(patience time.Duration, daemonPort int) {
	defer close(r.settled)
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-r.program.Done()
		cancel()
	}()
	search := newSearch(r.describe().Port, daemonPort, r.printed, r.program.Listens)
	for ctx.Err() == nil {
		if found, ok := r.awaitPage(ctx, search, patience); ok {
			r.update(func(about *api.ScriptRun) {
				about.State, about.URL, about.RefusesFrames, about.OtherURL = api.RunServing, found.url(), found.refusesFrames, ""
			})
			r.awaitLoss(ctx, found.port)
		}
		if ctx.Err() == nil {
			r.update(func(about *api.ScriptRun) { about.State, about.URL, about.RefusesFrames = api.RunStarting, "", false })
		}
	}
	exit := r.program.Exit()
	r.update(func(about *api.ScriptRun) {
		about.State, about.URL, about.RefusesFrames, about.OtherURL, about.Reason = api.RunStopped, "", false, "", exit.Reason
		if exit.Reason == "" {
			about.State, about.ExitCode = api.RunExited, &exit.Code
		}
	})
}

// awaitPage looks until its patience ends, and after that only when the script prints.
func (r *run) awaitPage(ctx context.Context, search *search, patience time.Duration) (page, bool) {
	startingUntil := time.Now().Add(patience)
	lookUntil := startingUntil
	for pause := firstPause; ctx.Err() == nil; pause = min(pause+firstPause, longestPause) {
		if found, ok := search.look(ctx); ok {
			return found, true
		}
		r.update(func(about *api.ScriptRun) {
			if about.OtherURL = search.other(); time.Now().After(startingUntil) {
				about.State = api.RunRunning
			}
		})
		idle := time.Now().After(lookUntil) && r.describe().State == api.RunRunning
		if len(r.printed.news) > 0 || idle {
			r.printed.await(ctx)
			if soon := time.Now().Add(afterOutput); soon.After(lookUntil) {
				lookUntil = soon
			}
		}
		sleep(ctx, pause)
	}
	return page{}, false
}

// awaitLoss returns when the script has let go of its port, as one that restarts its server does, or has ended.
func (r *run) awaitLoss(ctx context.Context, port int) {
	for {
		r.printed.await(ctx)
		if sleep(ctx, recheckPause); ctx.Err() != nil || !r.program.Listens(port) {
			return
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}

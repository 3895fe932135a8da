package cloud

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
)

// RestPath is the route of Resident.Rest.
const RestPath = link.Prefix + "cloud/rest"

// longestRest ends one whose link died without a word.
const longestRest = 5 * time.Minute

// Rest fails with api.CodeBusy if anything needs the pod. Otherwise it writes one byte, and the daemon refuses
// all that could change anything until the request ends. So nothing begins between the last look and the sleep.
func (r *Resident) Rest(request *http.Request, w io.Writer) error {
	r.mu.Lock()
	others := r.requests
	r.resting++
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.resting--
	}()
	if others > 0 {
		return api.Errorf(api.CodeBusy, "A terminal or a desktop is being shown, or a request is being answered.")
	}
	agents, err := store.Get(request.Context(), r.opts.Store, allAgents)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(agents, r.needsPod); i >= 0 {
		return api.Errorf(api.CodeBusy, "Agent %s has work under way.", agents[i].ID)
	}
	if _, err := w.Write([]byte{'\n'}); err != nil {
		return err
	}
	select {
	case <-request.Context().Done():
	case <-time.After(longestRest):
	}
	return nil
}

// needsPod does not count run scripts. A server never ends, and its pod would never sleep.
func (r *Resident) needsPod(a api.Agent) bool {
	for _, t := range r.opts.Terminals.Of(a.ID) {
		if about := t.Describe(); about.Busy != "" || about.Running && about.Purpose == api.TerminalAgent {
			return true
		}
	}
	_, recording := r.opts.Desktop(a.ID)
	return a.Host == api.HostLocal && (pending(a) || recording)
}

// Guard counts the requests that keep a pod awake, and refuses them while it rests.
func (r *Resident) Guard(next http.Handler) http.Handler {
	if !r.inPod {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == RestPath || onlyReads(request) {
			next.ServeHTTP(w, request)
			return
		}
		if !r.admit() {
			link.WriteError(w, api.Errorf(api.CodeUnavailable, "The agent's pod is going to sleep. Try again, which wakes it."))
			return
		}
		defer func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.requests--
		}()
		next.ServeHTTP(w, request)
	})
}

func onlyReads(request *http.Request) bool {
	asksForEnd := request.URL.Path == link.Prefix+"mirror/log" // of the log, which is how home catches up
	return asksForEnd || request.Method == http.MethodGet && !strings.EqualFold(request.Header.Get("Upgrade"), "websocket")
}

func (r *Resident) admit() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.resting == 0 {
		r.requests++
	}
	return r.resting == 0
}

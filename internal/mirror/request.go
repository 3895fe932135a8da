package mirror

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
)

// restPatience is how long a request waits for a pod that is falling asleep, so as to wake it again.
const restPatience = 30 * time.Second

// Request is a request of this daemon's API that another daemon is to answer.
type Request struct {
	Site host.Site
	// Agent is set if it is about one of that site's agents.
	Agent *api.Agent
	// Path has the query.
	Method, Path string
	Body         []byte
}

// About begins a request about a remote agent.
func About(a api.Agent, method, path string) Request {
	return Request{Site: host.SiteOf(a), Agent: &a, Method: method, Path: path}
}

func (r Request) mayName(a api.Agent) bool {
	return (agent.IsRemote(a) && host.SiteOf(a) == r.Site) || (r.Agent != nil && r.Agent.ID == a.ID)
}

// over uses a site's link. A daemon that answers that it is stopping has done nothing, so the next is asked too.
func (m *Mirror) over(ctx context.Context, site host.Site, use func(*link.Link) error) error {
	for again := true; ; again = false {
		l, err := m.opts.Fleet.Connect(ctx, site, nil)
		if err != nil {
			return err
		}
		if err = use(l); !again || !api.HasCode(err, api.CodeUnavailable) || site.Pod == "" {
			return err
		}
		select {
		case <-l.Done():
		case <-time.After(restPatience):
		case <-m.life.Done():
			return err
		case <-ctx.Done():
			return err
		}
	}
}

// outward returns a request in its site's terms, and the names that its answer is to be read with.
func (m *Mirror) outward(ctx context.Context, request Request) (_ Request, roots rootNames, err error) {
	if request.Agent == nil {
		return request, roots, nil
	}
	roots.here = rootsOf(*request.Agent)
	if roots.there, err = m.Roots(ctx, *request.Agent); err != nil {
		return request, roots, err
	}
	if request.Path, err = renameInQuery(request.Path, roots.outward); err != nil {
		return request, roots, err
	}
	if request.Body, err = rewrite(request.Body, renaming(roots.outward)); err != nil {
		return request, roots, api.Errorf(api.CodeInvalid, "The request is not valid: %v.", err)
	}
	return request, roots, nil
}

// precede gives a site what was sent or changed here before a request was made.
func (m *Mirror) precede(ctx context.Context, l *link.Link, request Request) error {
	f, reads := m.follower(request.Site), request.Method == http.MethodGet
	if request.Agent == nil {
		if reads {
			return nil
		}
		return f.brief(ctx, l)
	}
	flushErr := f.flush(ctx, l, request.Agent.ID)
	state, err := m.opts.Agents.Get(ctx, request.Agent.ID)
	switch {
	case err != nil:
		return err
	case !f.owns(state.Agent):
		return api.Errorf(api.CodeBusy, "The agent has just left %s, so nothing was done there. Try again.", request.Site.Host)
	case !reads && flushErr != nil:
		return flushErr
	case !reads:
		return f.ready(ctx, l, state.Agent)
	}
	if err := cmp.Or(flushErr, m.sendFiles(ctx, state.Agent)); link.Lost(err) {
		return err
	}
	return nil // a read shows things as they are there
}

// exchange makes a request whose answer is JSON. If that may have changed anything, the change shows here when it returns.
func (m *Mirror) exchange(ctx context.Context, request Request) (answer json.RawMessage, err error) {
	request, roots, err := m.outward(ctx, request)
	if err != nil {
		return nil, err
	}
	var body any
	if len(request.Body) > 0 {
		body = json.RawMessage(request.Body)
	}
	err = m.over(ctx, request.Site, func(l *link.Link) (err error) {
		if err := m.precede(ctx, l, request); err != nil {
			return err
		}
		answer, err = link.Call[json.RawMessage](ctx, l, request.Method, request.Path, body)
		if (request.Method != http.MethodGet || bytes.Contains(answer, []byte(`"checkouts":`))) && !link.Lost(err) {
			err = cmp.Or(err, m.follower(request.Site).await(ctx, l))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return rewrite(answer, renaming(roots.inward))
}

// Call makes a request of a remote agent's own daemon, after all that is in the agent's outbox, and returns once what it
// changed shows here. It connects if it must, which wakes a pod. Roots have this daemon's names on both sides of it.
// Otherwise the answer is the site's word, which the caller must validate. body and answer may be nil.
func (m *Mirror) Call(ctx context.Context, a api.Agent, method, path string, body, answer any) (err error) {
	request := About(a, method, path)
	if body != nil {
		if request.Body, err = json.Marshal(body); err != nil {
			return err
		}
	}
	doc, err := m.exchange(ctx, request)
	if err != nil || answer == nil || len(doc) == 0 {
		return err
	}
	if json.Unmarshal(doc, answer) != nil {
		return errUnreadable(request)
	}
	return nil
}

func errUnreadable(request Request) error {
	return api.Errorf(api.CodeHostFailed, "The answer of %s cannot be read. Check that it runs the same Spinney.", request.Site.Host)
}

// Relay answers a client's request with a site's JSON, which is empty if the route has none. The
// agents, operations and cursor in it are this daemon's own, so that a client's record never rests on a site's word.
func (m *Mirror) Relay(ctx context.Context, request Request) ([]byte, error) {
	doc, err := m.exchange(ctx, request)
	if err != nil {
		return nil, err
	}
	return store.Get(ctx, m.opts.Store, func(tx *store.Tx) ([]byte, error) {
		var failure error
		doc, err := rewrite(doc, func(key string, value any) (any, bool) {
			own, replaced, err := ownValue(ctx, tx, request, strings.ToLower(strings.ToUpper(key)), value) // as Go's decoder folds it
			failure = cmp.Or(failure, err)
			return own, !replaced
		})
		return doc, cmp.Or(failure, err)
	})
}

func ownValue(ctx context.Context, tx *store.Tx, request Request, key string, value any) (own any, replaced bool, err error) {
	fields, isObject := value.(map[string]any)
	id, _ := fields["id"].(string)
	switch {
	case key == "cursor":
		own, err = tx.Cursor()
		return own, true, err
	case isObject && slices.Contains([]string{"agent", "agents", "keeps", "givesway"}, key):
		// A client goes on to act on the agents in an answer, so a site may name only its own. The one that was asked about may just have left.
		if found, err := find(tx, id); err != nil || found == nil || !request.mayName(*found) {
			return nil, true, cmp.Or(err, errUnreadable(request))
		}
		own, err = tx.Agent(id)
		return own, true, err
	case isObject && key == "operation":
		op, _, err := mirrored(ctx, tx, id)
		if op == nil || op.Host != request.Site.Host {
			return nil, true, err
		}
		return op, true, err
	default:
		return value, false, nil
	}
}

// Open is Relay for a GET whose answer is not JSON. The caller bounds it.
func (m *Mirror) Open(ctx context.Context, request Request) (body io.ReadCloser, err error) {
	if request, _, err = m.outward(ctx, request); err != nil {
		return nil, err
	}
	err = m.over(ctx, request.Site, func(l *link.Link) (err error) {
		if err = m.precede(ctx, l, request); err == nil {
			body, err = l.Stream(ctx, http.MethodGet, request.Path, nil)
		}
		return err
	})
	return body, err
}

package copies

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/spinney-app/spinney/internal/host/link"
)

// Both ends of the requests that a copy makes of its site, beside carry's.

// Route starts their paths. The agent's ID follows, and then "hold", "hold-next" or "refresh".
const Route = link.Prefix + "copies/"

// longestHold frees an agent from a home that has stopped without closing its link.
const longestHold = 10 * time.Minute

// held is the line with which a site says that no turn runs.
const held = "held"

// holdThere keeps turns out of an agent's checkouts at a site, until letGo is called or the link is lost.
func holdThere(ctx context.Context, l *link.Link, id, how string) (_ io.Reader, letGo func(), err error) {
	holding, end := context.WithCancel(context.WithoutCancel(ctx)) // an operation that has begun outlasts its request
	defer context.AfterFunc(ctx, end)()
	answer, err := l.Stream(holding, http.MethodPost, Route+id+"/"+how, nil)
	if err != nil {
		end()
		return nil, nil, err
	}
	return answer, sync.OnceFunc(func() { end(); _ = answer.Close() }), nil
}

// Hold is a site's end of a loan. It writes a line once no turn runs in the agent's checkouts, and starts none there until ctx ends.
func (k *Keeper) Hold(ctx context.Context, id string, w io.Writer) error {
	state, err := k.opts.Agents.Get(ctx, id)
	if err != nil {
		return err
	}
	release, err := k.opts.Agents.Hold(ctx, topsOf(state.Agent))
	if err != nil {
		return err
	}
	defer release()
	return stayHeld(ctx, w)
}

func stayHeld(ctx context.Context, w io.Writer) error {
	if _, err := io.WriteString(w, held+"\n"); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case <-time.After(longestHold):
	}
	return nil
}

func refreshThere(ctx context.Context, l *link.Link, id string) error {
	_, err := link.Call[struct{}](ctx, l, http.MethodPost, Route+id+"/refresh", struct{}{})
	return err
}

package server

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

const (
	replyLifetime = 24 * time.Hour
	maxKeyBytes   = 255
)

// replayer gives a repeated mutation its first answer. Only successes are kept:
// a failure changed nothing, so trying again is what the client wants.
type replayer struct {
	store *store.Store

	mu       sync.Mutex
	underWay map[string]chan struct{}
}

func newReplayer(st *store.Store) *replayer {
	return &replayer{store: st, underWay: map[string]chan struct{}{}}
}

func (p *replayer) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := r.Header.Get(api.IdempotencyHeader)
		// The answers of the login routes are secrets, and are not to be stored.
		if key == "" || r.Method == http.MethodGet || strings.HasPrefix(r.URL.Path, loginPath) {
			next.ServeHTTP(w, r)
		} else if err := p.serve(w, r, key, next); err != nil {
			writeError(w, err)
		}
	})
}

func (p *replayer) serve(w http.ResponseWriter, r *http.Request, key string, next http.Handler) error {
	if len(key) > maxKeyBytes {
		return api.Errorf(api.CodeInvalid, "The %s is longer than the limit of %d bytes.", api.IdempotencyHeader, maxKeyBytes)
	}
	payload, err := io.ReadAll(io.LimitReader(r.Body, api.MaxRequestBytes+1))
	if err != nil {
		return api.Errorf(api.CodeInvalid, "The request's body could not be read: %v.", err)
	}
	if len(payload) > api.MaxRequestBytes {
		return errBodyTooLarge
	}
	r.Body = io.NopCloser(bytes.NewReader(payload))
	request := digest([]byte(r.Method + " " + r.URL.RequestURI() + " " + digest(payload)))

	defer p.claim(key)()
	ctx := context.WithoutCancel(r.Context())
	reply, err := store.Get(ctx, p.store, func(tx *store.Tx) (db.Reply, error) { return tx.ReplyByKey(ctx, key) })
	switch {
	case errors.Is(err, sql.ErrNoRows):
		answer := &recorder{header: w.Header(), status: http.StatusOK}
		next.ServeHTTP(answer, r)
		reply = db.Reply{IdempotencyKey: key, RequestSha256: request, Status: int64(answer.status), Body: append([]byte{}, answer.Bytes()...)}
		p.keep(ctx, reply)
	case err != nil:
		return err
	case reply.RequestSha256 != request:
		return api.Errorf(api.CodeInvalid, "That %s was used for a different request. Make a new key for each.", api.IdempotencyHeader)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(reply.Status))
	_, _ = w.Write(reply.Body) // fails only if the client is gone
	return nil
}

// claim makes a repeat wait for the request that is still running under its key.
func (p *replayer) claim(key string) (release func()) {
	for {
		p.mu.Lock()
		done, taken := p.underWay[key]
		if !taken {
			done = make(chan struct{})
			p.underWay[key] = done
			p.mu.Unlock()
			return func() {
				p.mu.Lock()
				defer p.mu.Unlock()
				delete(p.underWay, key)
				close(done)
			}
		}
		p.mu.Unlock()
		<-done
	}
}

func (p *replayer) keep(ctx context.Context, reply db.Reply) {
	if reply.Status >= http.StatusBadRequest {
		return
	}
	now := time.Now()
	reply.CreatedAt = now.Unix()
	err := p.store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.DeleteRepliesBefore(ctx, now.Add(-replyLifetime).Unix()); err != nil {
			return err
		}
		return tx.InsertReply(ctx, db.InsertReplyParams(reply))
	})
	if err != nil { // the request itself succeeded, and must say so
		slog.Error("cannot keep a reply", "error", err)
	}
}

type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }

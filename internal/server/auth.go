package server

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"database/sql"
	"encoding/hex"
	"errors"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// A token's scope says what it may do. A device may do all but stop the daemon and sign others in.
const (
	scopeOwner  = "owner"
	scopeDevice = "device"
)

const (
	loginPath     = "/v1/login"
	loginLifetime = 15 * time.Minute
)

type scopeKey struct{}

func (s *server) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == loginPath {
			next.ServeHTTP(w, r)
			return
		}
		scope, err := s.scopeOf(r)
		if err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeError(w, err)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), scopeKey{}, scope)))
	})
}

func (s *server) scopeOf(r *http.Request) (string, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = socketToken(r)
	}
	if token == "" {
		return "", api.Errorf(api.CodeUnauthorized, "The request has no token. Send \"Authorization: Bearer TOKEN\" with what `spinney daemon token` prints.")
	}
	if subtle.ConstantTimeCompare([]byte(token), []byte(s.OwnerToken)) == 1 {
		return scopeOwner, nil
	}
	scope, err := store.Get(r.Context(), s.Store, func(tx *store.Tx) (string, error) { return tx.TokenScope(r.Context(), digest([]byte(token))) })
	if errors.Is(err, sql.ErrNoRows) {
		return "", api.Errorf(api.CodeUnauthorized, "This daemon does not know that token. Use what `spinney daemon token` prints, or run `spinney open` for a browser.")
	}
	return scope, err
}

func requireOwner(ctx context.Context) error {
	if ctx.Value(scopeKey{}) != scopeOwner {
		return api.Errorf(api.CodeForbidden, "Only the owner's token may do that. Use the spinney command.")
	}
	return nil
}

func (s *server) login(ctx context.Context, in *body[api.Login]) (api.Token, error) {
	if !s.logins.redeem(in.Body.Code, time.Now()) {
		return api.Token{}, api.Errorf(api.CodeUnauthorized, "That link was already used or has expired. Run `spinney open` for a new one.")
	}
	token := rand.Text()
	return api.Token{Token: token}, s.Store.Write(ctx, func(tx *store.Tx) error {
		return tx.InsertToken(ctx, db.InsertTokenParams{Sha256: digest([]byte(token)), Scope: scopeDevice, CreatedAt: time.Now().Unix()})
	})
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// loginCodes stand in for a token in a link, which shows in process lists and the browser's history.
type loginCodes struct {
	mu      sync.Mutex
	expires map[string]time.Time
}

func (l *loginCodes) issue(now time.Time) (code string, expires time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.expires == nil {
		l.expires = map[string]time.Time{}
	}
	maps.DeleteFunc(l.expires, func(_ string, at time.Time) bool { return now.After(at) })
	code, expires = rand.Text(), now.Add(loginLifetime)
	l.expires[code] = expires
	return code, expires
}

func (l *loginCodes) redeem(code string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	expires := l.expires[code]
	delete(l.expires, code)
	return now.Before(expires)
}

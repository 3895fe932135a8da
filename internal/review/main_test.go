package review_test

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/idlegate"
)

// commitAs commits through a store and a log that all tests share, as all agents do.
var commitAs func(context.Context, api.Agent, api.Commit) (api.CommitResult, error)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "spinney-review-")
	if err != nil {
		log.Fatal(err)
	}
	st, err := store.Open(context.Background(), filepath.Join(home, "spinney.db"))
	if err != nil {
		log.Fatal(err)
	}
	operations := oplog.New(st, filepath.Join(home, "journal"), idlegate.Gate{Store: st})
	commitAs = func(ctx context.Context, a api.Agent, request api.Commit) (api.CommitResult, error) {
		return review.Commit(ctx, st, operations, a, request, func() error { return nil })
	}
	m.Run()
	_ = st.Close()
	_ = os.RemoveAll(home)
}

package oplog

import (
	"context"
	"errors"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

const betweenPatience = 10 * time.Second

// Between runs do while no operation is under way in a repository, so that an edit by hand never lands in the middle of one.
func (l *Log) Between(ctx context.Context, repo *git.Repo, do func() error) error {
	waiting, cancel := context.WithTimeout(ctx, betweenPatience)
	defer cancel()
	unlock, err := l.lock(waiting, placesOf([]*git.Repo{repo}))
	if errors.Is(err, context.DeadlineExceeded) {
		return api.Errorf(api.CodeBusy, "An operation is under way in %s, so nothing was changed. Try again when it has ended.", repo.Top)
	}
	if err != nil {
		return err
	}
	defer unlock()
	return do()
}

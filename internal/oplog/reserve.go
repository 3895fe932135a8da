package oplog

import (
	"context"
	"errors"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// Reserve keeps turns, operations and other commits out of checkouts for a commit, until release. Its
// hooks may run for minutes, so the repositories are not locked, and their other checkouts stay free.
func (l *Log) Reserve(ctx context.Context, repos []*git.Repo) (release func(), err error) {
	places := placesOf(repos)
	tops := topsOf(places)
	loan, err := l.borrow(ctx, Need{Holds: tops})
	if err != nil {
		return nil, err
	}
	letOthersIn, err := l.gate.Hold(ctx, tops)
	if err != nil {
		return nil, errors.Join(err, loan.end(ctx))
	}
	letTurnsIn := func() {
		letOthersIn()
		_ = loan.end(ctx) // nothing was written, so nothing can be retracted
	}
	if err := l.reserve(ctx, places); err != nil {
		letTurnsIn()
		return nil, err
	}
	return func() {
		l.mu.Lock()
		l.reserved = slices.DeleteFunc(l.reserved, func(top string) bool { return slices.Contains(tops, top) })
		l.mu.Unlock()
		letTurnsIn()
	}, nil
}

func (l *Log) reserve(ctx context.Context, places []place) error {
	if err := l.settleEarlier(ctx, places); err != nil {
		return err
	}
	unlock, err := l.lock(ctx, places)
	if err != nil {
		return err
	}
	defer unlock()
	if err := l.requireUnreserved(topsOf(places)); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reserved = append(l.reserved, topsOf(places)...)
	return nil
}

// requireUnreserved holds for as long as the checkouts' repositories are locked.
func (l *Log) requireUnreserved(tops []string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, top := range tops {
		if slices.Contains(l.reserved, top) {
			return api.Errorf(api.CodeBusy, "A commit is under way in %s, so nothing was changed. Wait for its hooks or cancel it, and try again.", top)
		}
	}
	return nil
}

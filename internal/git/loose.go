package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/spinney-app/spinney/internal/memo"
)

// derived has the objects that git found or made from inputs that are named by their content.
var derived memo.Map[derivation, string]

type derivation struct{ objectDir, recipe string }

func (r *Repo) objectDir() string { return cmp.Or(r.scratch, filepath.Join(r.CommonDir, "objects")) }

func (r *Repo) loosePath(id string) string { return filepath.Join(r.objectDir(), id[:2], id[2:]) }

// isLoose reports whether an object has a file of its own, as it does until git packs or collects it.
func (r *Repo) isLoose(id string) bool {
	if !IsObjectID(id) {
		return false
	}
	info, err := os.Lstat(r.loosePath(id))
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// Has reports whether the repository holds an object. A recent one is found without starting git.
func (r *Repo) Has(ctx context.Context, id string) (bool, error) {
	if r.isLoose(id) {
		return true, nil
	}
	found, err := r.Resolve(ctx, id+"^{object}")
	return found != "", err
}

// freshen does what git does in place of writing an object twice: it renews the file's time, so that the object is not collected as old.
func (r *Repo) freshen(id string) bool {
	now := time.Now()
	return r.isLoose(id) && os.Chtimes(r.loosePath(id), now, now) == nil
}

// derive returns the object that a recipe gave before, if that is still usable, and otherwise asks git.
func (r *Repo) derive(ctx context.Context, recipe string, usable func(id string) bool, ask func(context.Context) (string, error)) (string, error) {
	key := derivation{r.objectDir(), recipe}
	if id, ok := derived.Get(key); ok && ctx.Err() == nil && usable(id) {
		return id, nil
	}
	id, err := ask(ctx)
	if err == nil {
		derived.Put(key, id)
	}
	return id, err
}

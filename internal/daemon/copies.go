package daemon

import "github.com/spinney-app/spinney/internal/copies"

func (d *daemon) newCopies() *copies.Keeper {
	return &copies.Keeper{} // UNWRITTEN
}

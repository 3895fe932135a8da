package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
)

// RemoteAddresses returns where the roots of the trusted workspaces on this machine fetch from and push to. They may hold logins.
func RemoteAddresses(ctx context.Context, st *store.Store) (addresses []string, err error) {
	workspaces, err := store.Get(ctx, st, (*store.Tx).Workspaces)
	var roots []string
	for _, w := range workspaces {
		if w.Trusted && w.Host == "" {
			roots = append(roots, slices.DeleteFunc(w.Roots, func(root string) bool { return slices.Contains(w.NotIsolated, root) })...)
		}
	}
	slices.Sort(roots)
	for _, root := range slices.Compact(roots) {
		repo, err := git.Open(ctx, root)
		if err != nil {
			continue // a root that has gone is reported where it is used
		}
		listing, _ := repo.Command("remote", "--verbose").Line(ctx)
		for line := range strings.Lines(listing) {
			if fields := strings.Fields(line); len(fields) >= 3 {
				addresses = append(addresses, fields[1])
			}
		}
	}
	return addresses, err
}

package workspace

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Bounds on what another daemon says of its folders.
const (
	maxPathBytes    = 4 << 10
	maxWarningRunes = 500
)

// Far is the daemon of a host that has a workspace's folders. It calls Locate and Lodge there.
type Far interface {
	Locate(ctx context.Context, paths []string) (api.Workspace, error)
	Lodge(ctx context.Context, wanted api.Workspace) (api.Workspace, error)
}

var errAddedMeanwhile = errors.New("another request has added these folders")

// errElsewhere keeps a host's paths from being opened here, where they may name something else.
func errElsewhere(workspace api.Workspace) error {
	return api.Errorf(api.CodeRefused, "The folders of %s are on %s, so this cannot be done on this machine.", workspace.Name, workspace.Host)
}

// Allowed is Trusted for a caller that opens no folder itself, and so can also serve a workspace on a host.
func Allowed(ctx context.Context, st *store.Store, id string) (api.Workspace, error) {
	workspace, err := store.Get(ctx, st, func(tx *store.Tx) (api.Workspace, error) { return tx.Workspace(id) })
	switch {
	case err != nil:
		return workspace, err
	case workspace.Host == "":
		return Trusted(ctx, st, id)
	case !workspace.Trusted:
		return workspace, api.Errorf(api.CodeUntrusted, "%s on %s is not trusted, so nothing may run there. Trust it in the window, or run `spinney trust %[2]s:%[3]s`.",
			workspace.Name, workspace.Host, workspace.Roots[0])
	}
	return workspace, nil
}

// AddOn is Add for folders on the host that the request names. This side chooses the ID, which both daemons then use.
func AddOn(ctx context.Context, st *store.Store, far Far, request api.AddWorkspace) (api.Workspace, error) {
	name, err := checkName(request.Name)
	if err != nil {
		return api.Workspace{}, err
	}
	located, err := far.Locate(ctx, request.Roots)
	if err != nil {
		return api.Workspace{}, err
	}
	wanted, err := believe(request.Host, located)
	if err != nil {
		return wanted, err
	}
	err = st.Read(ctx, func(tx *store.Tx) error {
		all, err := tx.Workspaces()
		if err == nil {
			wanted.ID, err = tx.WorkspaceIDOn(wanted.Host, wanted.Roots)
		}
		if i := slices.IndexFunc(all, func(w api.Workspace) bool { return w.ID == wanted.ID }); i >= 0 {
			wanted.Trusted = all[i].Trusted
			wanted = again(all[i], wanted)
		}
		return err
	})
	if err != nil {
		return wanted, err
	}
	wanted.Name = cmp.Or(name, wanted.Name)
	added, err := lodgeOn(ctx, st, far, wanted, request.Trust)
	if errors.Is(err, errAddedMeanwhile) {
		return AddOn(ctx, st, far, request)
	}
	return added, err
}

// TrustOn is Trust for a workspace on a host.
func TrustOn(ctx context.Context, st *store.Store, far Far, workspace api.Workspace) (api.Workspace, error) {
	return lodgeOn(ctx, st, far, workspace, true)
}

// lodgeOn saves a workspace there, and then here. Only the user gives trust, but the host can say that it has lapsed.
func lodgeOn(ctx context.Context, st *store.Store, far Far, workspace api.Workspace, trust bool) (api.Workspace, error) {
	given := workspace
	given.Host, given.Trusted = "", trust
	there, err := far.Lodge(ctx, given)
	if err != nil {
		return workspace, err
	}
	workspace.Trusted = (trust || workspace.Trusted) && there.Trusted
	return workspace, st.Write(ctx, func(tx *store.Tx) error {
		id, err := tx.WorkspaceIDOn(workspace.Host, workspace.Roots)
		if err != nil {
			return err
		}
		if _, unknown := tx.Workspace(id); id != workspace.ID && unknown == nil {
			return errAddedMeanwhile
		}
		if err := tx.PutWorkspace(workspace); err != nil {
			return err
		}
		return retireEarlier(ctx, tx, workspace)
	})
}

// HearOf announces that a host's own workspace has changed there, as when its checks were approved. Nothing in the news is kept.
func HearOf(tx *store.Tx, host string, there api.Workspace) error {
	all, err := tx.Workspaces()
	i := slices.IndexFunc(all, func(w api.Workspace) bool { return host != "" && w.Host == host && w.ID == there.ID })
	if err != nil || i < 0 {
		return err
	}
	return tx.PutWorkspace(all[i])
}

// believe keeps what can be true of a host's account of its folders.
func believe(host string, located api.Workspace) (api.Workspace, error) {
	odd := func(name string) bool {
		return !path.IsAbs(name) || path.Clean(name) != name || len(name) > maxPathBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl)
	}
	roots := located.Roots
	if len(roots) == 0 || len(roots) > maxRoots || slices.ContainsFunc(roots, odd) || located.File != "" && odd(located.File) {
		return api.Workspace{}, api.Errorf(api.CodeHostFailed, "%s named folders that cannot be a workspace's: each must be a full path, with no control character.", host)
	}
	workspace := api.Workspace{
		Name: cmp.Or(api.OneLine(located.Name, maxNameRunes), path.Base(roots[0])), Host: host, Roots: roots, File: located.File, CreatedAt: time.Now().UTC(),
	}
	for _, root := range roots {
		if slices.Contains(located.NotIsolated, root) {
			workspace.NotIsolated = append(workspace.NotIsolated, root)
		}
	}
	for _, warning := range located.Warnings[:min(len(located.Warnings), maxRoots)] {
		workspace.Warnings = append(workspace.Warnings, api.OneLine(warning, maxWarningRunes))
	}
	return workspace, nil
}

// Locate describes the workspace that some folders here, or one file, stand for. It saves nothing.
func Locate(paths []string) (api.Workspace, error) {
	if len(paths) == 0 {
		return api.Workspace{}, api.Errorf(api.CodeInvalid, "A workspace needs a folder.")
	}
	return locate(paths)
}

// Lodge saves a workspace of folders here, under the ID that another machine's daemon chose. If that says
// it is trusted, the user has just trusted it. Otherwise it keeps the trust that its repositories have.
func Lodge(ctx context.Context, st *store.Store, wanted api.Workspace) (api.Workspace, error) {
	found, err := Locate(wanted.Roots)
	if err != nil {
		return found, err
	}
	if !slices.Equal(found.Roots, wanted.Roots) {
		return found, api.Errorf(api.CodeInvalid, "The folders of %s now lead elsewhere. Add the workspace again.", wanted.Name)
	}
	workspace := wanted
	workspace.NotIsolated, workspace.File = found.NotIsolated, ""
	err = st.Write(ctx, func(tx *store.Tx) error {
		// The row is keyed by its ID, since this machine's own user may have a workspace of the same folders.
		_, err := tx.Workspace(wanted.ID)
		if api.HasCode(err, api.CodeNotFound) {
			err = tx.UpsertWorkspace(ctx, db.UpsertWorkspaceParams{ID: wanted.ID, Roots: wanted.ID, Removed: true, Doc: "{}"})
		}
		if err == nil {
			err = save(ctx, tx, &workspace)
		}
		if err == nil && wanted.Trusted {
			err = approveHeldChecks(ctx, tx, workspace)
		}
		return err
	})
	return workspace, err
}

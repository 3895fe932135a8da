package forge

import (
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
)

// Options is what a Registry works with.
type Options struct {
	Settings *settings.File
	Keys     *secret.Store
	APIs     map[api.ForgeKind]func(Endpoint) (Forge, error)
	Changed  func()
}

// Registry finds the forge behind a remote, and the user's token for it.
type Registry struct{ opts Options }

// NewRegistry returns one that has contacted nobody.
func NewRegistry(opts Options) *Registry { return &Registry{opts: opts} }

// Locate names the repository that a remote's address or a link stands for. It fails with api.CodeUnknownForge on any other forge.
func (r *Registry) Locate(ctx context.Context, address string) (api.Repository, api.ForgeKind, error) {
	return api.Repository{}, "", errors.ErrUnsupported
}

// Connect returns the forge at a URL, with the user's token if there is one.
func (r *Registry) Connect(ctx context.Context, forgeURL string) (Forge, error) {
	return nil, errors.ErrUnsupported
}

// Describe says where a forge's token comes from, without contacting it.
func (r *Registry) Describe(ctx context.Context, forgeURL string) (api.Forge, error) {
	return api.Forge{}, errors.ErrUnsupported
}

// GitLogin returns the variables that let git sign in to a forge with its token, after the user's own helpers. There are none without a token.
func (r *Registry) GitLogin(ctx context.Context, forgeURL string) []string { return nil }

// List returns the forges in the settings, and those of the given remotes.
func (r *Registry) List(ctx context.Context, remotes []string) (api.ForgeList, error) {
	return api.ForgeList{}, errors.ErrUnsupported
}

// Save adds a forge to the settings, or changes one.
func (r *Registry) Save(ctx context.Context, request api.SaveForge) (api.Forge, error) {
	return api.Forge{}, errors.ErrUnsupported
}

// Check asks a forge whose the token is.
func (r *Registry) Check(ctx context.Context, forgeURL string) (api.Forge, error) {
	return api.Forge{}, errors.ErrUnsupported
}

// Remove forgets a forge and its stored token.
func (r *Registry) Remove(ctx context.Context, forgeURL string) error { return errors.ErrUnsupported }

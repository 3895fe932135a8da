package forge

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
)

// maxLookups bounds how many remotes are looked into at once.
const maxLookups = 8

// Describe says where a forge's token comes from. It sends the token nowhere, and makes no call to the keyring.
func (r *Registry) Describe(ctx context.Context, forgeURL string) (api.Forge, error) {
	d, err := r.define(ctx, forgeURL)
	if err != nil {
		return api.Forge{}, err
	}
	return r.describe(ctx, d), nil
}

func (r *Registry) describe(ctx context.Context, d definition) api.Forge {
	source := r.sourceOf(ctx, d)
	described := api.Forge{
		URL: d.url, Kind: d.Kind, Token: source.Place, TokenEnv: cmp.Or(source.Variable, d.TokenEnv), SSHHost: d.SSHHost, Secret: settings.ForgeSecret(d.url), Saved: d.saved,
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.connections[d.url]; c != nil && source.Place != "" && secret.Hint(c.token) == source.Hint {
		described.User, described.Error = c.user, c.failure
	}
	return described
}

// List returns github.com, the forges in the settings, and those of the given remotes.
func (r *Registry) List(ctx context.Context, remotes []string) (api.ForgeList, error) {
	current, err := r.opts.Settings.Current()
	if err != nil { // the list would lack what the file was meant to say
		return api.ForgeList{}, err
	}
	remotes = slices.Compact(slices.Sorted(slices.Values(remotes)))
	located := make([]string, len(remotes))
	var looking sync.WaitGroup
	slots := make(chan struct{}, maxLookups)
	for i, remote := range remotes {
		slots <- struct{}{}
		looking.Go(func() {
			repo, _, _ := r.Locate(ctx, remote) // any other forge is left out
			located[i] = repo.Forge
			<-slots
		})
	}
	looking.Wait()
	addresses := slices.AppendSeq(append(located, settings.GitHubURL), maps.Keys(current.SavedForges()))
	slices.Sort(addresses)
	list := api.ForgeList{Forges: []api.Forge{}}
	for _, address := range slices.Compact(addresses) {
		if d, known := r.lookUp(address); known {
			list.Forges = append(list.Forges, r.describe(ctx, d))
		}
	}
	return list, ctx.Err()
}

// Save adds a forge to the settings, or changes one. A token that the forge does not accept changes nothing.
func (r *Registry) Save(ctx context.Context, request api.SaveForge) (api.Forge, error) {
	forgeURL, err := spelled(request.URL)
	if err != nil {
		return api.Forge{}, err
	}
	token := strings.TrimSpace(request.Token)
	if token != "" && !isToken(token) {
		return api.Forge{}, api.Errorf(api.CodeInvalid, "A token is one word of letters, digits and punctuation. Copy only the token itself.")
	}
	d, _ := r.lookUp(forgeURL)
	entry := settings.Forge{Kind: cmp.Or(request.Kind, d.Kind, api.ForgeGitea), TokenEnv: request.TokenEnv, SSHHost: request.SSHHost}
	if err := settings.CheckForge(forgeURL, entry); err != nil { // before anything is contacted
		return api.Forge{}, err
	}
	if d.Kind = cmp.Or(request.Kind, d.Kind); d.Kind == "" {
		if d.Kind, err = r.probe(ctx, forgeURL); err != nil {
			return api.Forge{}, err
		}
	}
	entry.Kind = d.Kind
	var tried *connection
	if token != "" {
		if tried, err = r.dial(d, token); err == nil {
			tried.user, err = tried.User(ctx)
		}
		if err != nil {
			return api.Forge{}, notKept(forgeURL, token, err)
		}
	}
	if err := r.keep(forgeURL, entry, tried); err != nil {
		return api.Forge{}, err
	}
	return r.Describe(ctx, forgeURL)
}

func notKept(forgeURL, token string, cause error) error {
	failure := *api.AsError(cause)
	if failure.Code == api.CodeForgeLogin {
		failure.Message = forgeURL + " does not accept that token. Check that it is whole, is for this forge, and has not expired."
	}
	failure.Message, failure.Output = secret.Redact(failure.Message, token)+" Nothing was saved.", secret.Redact(failure.Output, token)
	return &failure
}

// keep writes the settings first, since a stored token of a forge that is not listed could not be seen or removed.
func (r *Registry) keep(forgeURL string, entry settings.Forge, tried *connection) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	if err := r.opts.Settings.SetForge(forgeURL, entry); err != nil {
		return err
	}
	defer r.opts.Changed()
	if tried == nil {
		return nil
	}
	if err := r.opts.Keys.Set(storedName(forgeURL), forgeURL, tried.token); err != nil {
		return api.Errorf(api.CodeRefused, "Cannot store the token of %s: %v.", forgeURL, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.connections[forgeURL] = tried
	return nil
}

// Check asks a forge whose the token is. Why it did not say is in the answer, and is no failure.
func (r *Registry) Check(ctx context.Context, forgeURL string) (api.Forge, error) {
	d, err := r.define(ctx, forgeURL)
	if err != nil {
		return api.Forge{}, err
	}
	r.gh.forget(d.url)
	defer r.opts.Changed()
	var c *connection
	token, err := r.readToken(ctx, d)
	if err == nil && token == "" {
		err = NoToken(d.url)
	}
	if err == nil {
		c, err = r.connect(d, token)
	}
	if err != nil {
		described := r.describe(ctx, d)
		described.Error = api.AsError(err)
		return described, nil
	}
	user, err := c.User(ctx)
	if ctx.Err() != nil {
		return api.Forge{}, ctx.Err()
	}
	r.mu.Lock()
	if c.user, c.failure = user, nil; err != nil {
		c.failure = api.AsError(err)
	}
	r.mu.Unlock()
	return r.describe(ctx, d), nil
}

// Remove forgets a forge and its stored token, and has every host forget that too.
func (r *Registry) Remove(_ context.Context, forgeURL string) error {
	forgeURL, err := spelled(forgeURL)
	if err != nil {
		return err
	}
	r.changing.Lock()
	defer r.changing.Unlock()
	current, err := r.opts.Settings.Current()
	if err != nil {
		return err
	}
	_, saved := current.SavedForges()[forgeURL]
	if _, stored := r.opts.Keys.Describe(storedName(forgeURL)); !saved && !stored {
		return api.Errorf(api.CodeNotFound, "%s is not in the settings, and has no stored token. `spinney forge list` shows the forges.", forgeURL)
	}
	defer r.opts.Changed()
	if err := r.opts.Keys.Delete(storedName(forgeURL)); err != nil {
		return api.Errorf(api.CodeRefused, "Cannot remove the token of %s: %v. Unlock the keyring, and try again.", forgeURL, err)
	}
	r.probes.forget(forgeURL)
	r.mu.Lock()
	delete(r.connections, forgeURL)
	r.mu.Unlock()
	return r.opts.Settings.RemoveForge(forgeURL)
}

// BySecret finds the forge whose token a host's secret stands for. It contacts nobody.
func (r *Registry) BySecret(name string) (forgeURL string, found bool) {
	for _, d := range r.known() {
		if settings.ForgeSecret(d.url) == name {
			return d.url, true
		}
	}
	return "", false
}

// Pin writes a forge that is known into the settings, from which hosts learn of it.
func (r *Registry) Pin(forgeURL string) error {
	d, known := r.lookUp(forgeURL)
	if !known || d.saved || forgeURL == settings.GitHubURL {
		return nil
	}
	return r.keep(forgeURL, d.Forge, nil)
}

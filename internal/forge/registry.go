package forge

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
)

// Options is what a Registry works with.
type Options struct {
	Settings *settings.File
	Keys     *secret.Store
	APIs     map[api.ForgeKind]func(Endpoint) (Forge, error)
	// HTTP is shared by all forges.
	HTTP *http.Client
	// Changed is called when a forge is added or removed, or its token or what it says of that changes.
	Changed func()
}

// Registry finds the forge behind a remote, and the user's token for it. It is safe for concurrent use.
type Registry struct {
	opts Options
	// probes has the kinds of the sites that the settings do not name, aliases the machines behind ssh's names, and gh the tokens that gh gave.
	probes  memo[api.ForgeKind]
	aliases memo[string]
	gh      memo[string]
	// changing is held while the settings and the store of keys are changed together.
	changing sync.Mutex

	mu          sync.Mutex
	connections map[string]*connection
	// given holds the last token that was read for each forge.
	given map[string]string
}

// connection is a forge with one token, and what it last said of that.
type connection struct {
	Forge
	kind  api.ForgeKind
	token string
	// user and failure are under the Registry's lock.
	user    string
	failure *api.Error
}

// definition is a forge from the settings, a public one, or one that a probe found.
type definition struct {
	settings.Forge
	url   string
	saved bool
}

// NewRegistry returns one that has contacted nobody.
func NewRegistry(opts Options) *Registry {
	if opts.HTTP == nil {
		opts.HTTP = NewClient()
	}
	if opts.Changed == nil {
		opts.Changed = func() {}
	}
	return &Registry{opts: opts, connections: map[string]*connection{}, given: map[string]string{}}
}

// current is the last good settings, since a broken file is reported where it stops something.
func (r *Registry) current() settings.Settings {
	lastGood, _ := r.opts.Settings.Current()
	return lastGood
}

// known contacts nobody. The saved come first, and one under a path before one at the top of the same site.
func (r *Registry) known() (all []definition) {
	saved := r.current().SavedForges()
	for _, address := range slices.Backward(slices.Sorted(maps.Keys(saved))) {
		all = append(all, definition{Forge: saved[address], url: address, saved: true})
	}
	others := r.probes.all()
	maps.Copy(others, settings.KnownForges())
	for _, address := range slices.Backward(slices.Sorted(maps.Keys(others))) {
		if _, shadowed := saved[address]; !shadowed && others[address] != "" {
			all = append(all, definition{Forge: settings.Forge{Kind: others[address]}, url: address})
		}
	}
	return all
}

// spelled takes a forge's URL as a person may type it.
func spelled(text string) (string, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, ok := settings.ForgeURL(text)
	if !ok {
		return "", api.Errorf(api.CodeInvalid, `Name a forge by where its web pages start, such as https://git.example.com, with no login, "?" or "#".`)
	}
	return address, nil
}

func (r *Registry) lookUp(forgeURL string) (definition, bool) {
	all := r.known()
	if at := slices.IndexFunc(all, func(d definition) bool { return d.url == forgeURL }); at >= 0 {
		return all[at], true
	}
	return definition{url: forgeURL}, false
}

// define asks a site what it is, if that is not known.
func (r *Registry) define(ctx context.Context, forgeURL string) (definition, error) {
	forgeURL, err := spelled(forgeURL)
	if err != nil {
		return definition{}, err
	}
	d, known := r.lookUp(forgeURL)
	if !known {
		if d.Kind = r.detect(ctx, forgeURL); d.Kind == "" {
			return d, cmp.Or(ctx.Err(), unknown(forgeURL))
		}
	}
	return d, nil
}

func unknown(what string) error {
	return api.Errorf(api.CodeUnknownForge, "%s is not on a forge that Spinney knows. If that is GitHub Enterprise, Gitea or Forgejo, add it with `spinney forge add URL`.",
		api.OneLine(Shown(what), 200))
}

// Locate names the repository that a remote's address or a link stands for. It fails with api.CodeUnknownForge on any other forge.
// A remote's address is as `git remote get-url` prints it, with url.insteadOf applied.
func (r *Registry) Locate(ctx context.Context, text string) (api.Repository, api.ForgeKind, error) {
	a, ok := parseAddress(text)
	if !ok {
		return api.Repository{}, "", unknown(text)
	}
	repo, kind := r.match(a)
	if kind == "" && a.scheme == "" && len(a.path) >= 2 {
		a.name = r.machineBehind(ctx, a.name)
		repo, kind = r.match(a)
	}
	if site, could := a.site(); kind == "" && could {
		if site, ok := settings.ForgeURL(site); ok && r.detect(ctx, site) != "" {
			repo, kind = r.match(a)
		}
	}
	if kind == "" {
		return api.Repository{}, "", cmp.Or(ctx.Err(), unknown(text))
	}
	return repo, kind, nil
}

// match takes a forge under the other of http and https, or under a path that an ssh address leaves out, only if none fits better.
func (r *Registry) match(a address) (found api.Repository, kind api.ForgeKind) {
	for _, d := range r.known() {
		site, _ := parseAddress(d.url)
		name, there := a.under(site, d.SSHHost)
		if there && (a.scheme == site.scheme || a.scheme == "" && len(a.path) == len(site.path)+2) {
			return api.Repository{Forge: d.url, Name: name}, d.Kind
		} else if there && kind == "" {
			found, kind = api.Repository{Forge: d.url, Name: name}, d.Kind
		}
	}
	return found, kind
}

// Connect returns the forge at a URL, with the user's token if there is one.
func (r *Registry) Connect(ctx context.Context, forgeURL string) (Forge, error) {
	d, err := r.define(ctx, forgeURL)
	if err != nil {
		return nil, err
	}
	token, err := r.readToken(ctx, d)
	if err != nil {
		return nil, err
	}
	c, err := r.connect(d, token)
	if err != nil {
		return nil, err
	}
	return c.Forge, nil
}

func (r *Registry) connect(d definition, token string) (*connection, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.connections[d.url]; c != nil && c.kind == d.Kind && c.token == token {
		return c, nil
	}
	c, err := r.dial(d, token)
	if err == nil {
		r.connections[d.url] = c
	}
	return c, err
}

func (r *Registry) dial(d definition, token string) (*connection, error) {
	open := r.opts.APIs[d.Kind]
	if open == nil {
		return nil, unknown(d.url)
	}
	client := *r.opts.HTTP
	client.Transport = refusalWatch{next: cmp.Or(client.Transport, http.DefaultTransport), refused: func() { r.gh.forget(d.url) }}
	f, err := open(Endpoint{URL: d.url, Token: token, HTTP: &client})
	return &connection{Forge: f, kind: d.Kind, token: token}, err
}

// refusalWatch tells of a token that is no longer good, so that a new login with gh is seen at the next try.
type refusalWatch struct {
	next    http.RoundTripper
	refused func()
}

func (w refusalWatch) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		w.refused()
	}
	return response, err
}

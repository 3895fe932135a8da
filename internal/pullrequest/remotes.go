package pullrequest

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// Remote is a repository that git can reach.
type Remote struct {
	// Name is git's name for it. A fork may have none.
	Name string
	// Address has no credentials.
	Address string
	// Repository is nil on a forge that Spinney does not know.
	Repository *api.Repository
	Kind       api.ForgeKind

	// pushOnly means that Address is a push URL, and a fetch by Name would go elsewhere.
	pushOnly bool
	// relative means that git's settings give a path from the main checkout, which would not hold in a worktree.
	relative bool
}

// Remotes says where a branch goes. It is zero for a repository with no remote.
type Remotes struct {
	// Base takes the pull request, and Push the branch.
	Base, Push Remote
	// BaseBranch has Base's name for it. It is empty if only the remote can say what its default is.
	BaseBranch string

	all []Remote
}

const (
	originName   = "origin"
	upstreamName = "upstream"
)

// Remotes finds those for a branch that started from baseBranch, as git's settings and habits have them. Either branch may be empty.
func (s *Service) Remotes(ctx context.Context, repo *git.Repo, baseBranch, branch string) (r Remotes, err error) {
	config, err := repo.Config(ctx)
	if err != nil {
		return r, err
	}
	listing, err := repo.Command("remote", "--verbose").Line(ctx)
	if err != nil {
		return r, err
	}
	fetches, pushes := parseRemotes(listing)
	byName := map[string]Remote{}
	for _, name := range slices.Sorted(maps.Keys(fetches)) {
		byName[name] = s.locate(ctx, repo, name, fetches[name], config["remote."+name+".url"])
		r.all = append(r.all, byName[name])
	}
	base, push := chooseRemotes(config, slices.Sorted(maps.Keys(fetches)), baseBranch, branch)
	if base == "" {
		return r, nil
	}
	if r.BaseBranch = baseBranch; config["branch."+baseBranch+".remote"] == base {
		r.BaseBranch = cmp.Or(strings.TrimPrefix(config["branch."+baseBranch+".merge"], git.BranchPrefix), baseBranch)
	}
	r.Base, r.Push = byName[base], byName[push]
	if address := pushes[push]; address != fetches[push] {
		r.Push = s.locate(ctx, repo, push, address, cmp.Or(config["remote."+push+".pushurl"], config["remote."+push+".url"]))
		r.Push.pushOnly = true
	}
	if base != upstreamName && config["remote."+base+".gh-resolved"] != "base" && s.isFork(ctx, r.Base, byName[upstreamName]) {
		r.Base = byName[upstreamName]
	}
	if baseBranch == "" || baseBranch == branch {
		r.BaseBranch, err = s.defaultBranch(ctx, repo, r.Base)
	}
	return r, err
}

// parseRemotes reads "git remote --verbose", whose addresses have been through insteadOf. Of several, the first counts.
func parseRemotes(listing string) (fetches, pushes map[string]string) {
	fetches, pushes = map[string]string{}, map[string]string{}
	for line := range strings.SplitSeq(listing, "\n") {
		name, rest, _ := strings.Cut(line, "\t")
		if address, _, found := strings.Cut(rest, " (fetch)"); found {
			fetches[name] = address
		} else if address, found := strings.CutSuffix(rest, " (push)"); found && pushes[name] == "" {
			pushes[name] = address
		}
	}
	return fetches, pushes
}

// chooseRemotes names none if there are several and nothing says which: one of them may deploy what it is sent.
func chooseRemotes(config git.Config, names []string, baseBranch, branch string) (base, push string) {
	first := func(candidates ...string) string {
		if i := slices.IndexFunc(candidates, func(name string) bool { return slices.Contains(names, name) }); i >= 0 {
			return candidates[i]
		}
		return ""
	}
	sole := ""
	if len(names) == 1 {
		sole = names[0]
	}
	ofBranch := func(key string) string { return config["branch."+branch+"."+key] }
	ofBase := func(key string) string { return config["branch."+baseBranch+"."+key] }
	base = first(ofBase("remote"), originName, upstreamName, sole, ofBranch("remote"), config["remote.pushdefault"])
	usual := base
	if base == upstreamName {
		usual = first(originName, base)
	}
	return base, first(ofBranch("pushremote"), config["remote.pushdefault"], ofBranch("remote"), ofBase("pushremote"), usual)
}

// locate tries the address as it is written too, since insteadOf may send a forge's to a mirror.
func (s *Service) locate(ctx context.Context, repo *git.Repo, name, address, written string) Remote {
	if !strings.Contains(address, ":") && !filepath.IsAbs(address) && !strings.HasPrefix(address, "~") {
		return Remote{Name: name, Address: "file://" + filepath.ToSlash(filepath.Join(repo.Top, address)), relative: true} // Git LFS takes no bare path
	}
	remote := Remote{Name: name, Address: withoutCredentials(address)}
	for _, candidate := range slices.Compact([]string{address, cmp.Or(written, address)}) {
		if repository, kind, err := s.opts.Forges.Locate(ctx, withoutCredentials(candidate)); err == nil {
			remote.Repository, remote.Kind = &repository, kind
			break
		}
	}
	return remote
}

// isFork takes the names' word for it only until the forge has answered. A copy that is no fork keeps its pull requests to itself.
func (s *Service) isFork(ctx context.Context, remote, of Remote) bool {
	if remote.Repository == nil || of.Repository == nil || remote.Repository.Forge != of.Repository.Forge || sameRepository(*remote.Repository, *of.Repository) {
		return false
	}
	facts, err := s.repository(ctx, *remote.Repository, false)
	return err != nil && facts.Name == "" || strings.EqualFold(facts.Parent, of.Repository.Name)
}

func (s *Service) defaultBranch(ctx context.Context, repo *git.Repo, remote Remote) (string, error) {
	if remote.Repository != nil {
		if facts, err := s.repository(ctx, *remote.Repository, false); err == nil {
			return facts.DefaultBranch, nil
		}
	}
	prefix := "refs/remotes/" + remote.Name + "/"
	target, err := repo.Command("for-each-ref", "--format=%(symref)", prefix+"HEAD").Line(ctx)
	return strings.TrimPrefix(target, prefix), err
}

// named returns the remote for a repository, if there is one.
func (r Remotes) named(repository api.Repository) (Remote, bool) {
	for _, remote := range append([]Remote{r.Push, r.Base}, r.all...) {
		if remote.Repository != nil && sameRepository(*remote.Repository, repository) {
			return remote, true
		}
	}
	return Remote{}, false
}

// beside returns another repository on Base's forge, such as a fork. Its address is made from Base's, so that it is signed in to in the same way.
func (r Remotes) beside(name string) Remote {
	repository := api.Repository{Forge: r.Base.Repository.Forge, Name: name}
	if remote, found := r.named(repository); found {
		return remote
	}
	remote := Remote{Address: webAddress(repository), Repository: &repository, Kind: r.Base.Kind}
	if at := strings.LastIndex(strings.ToLower(r.Base.Address), strings.ToLower(r.Base.Repository.Name)); at >= 0 && !isWeb(r.Base.Address) {
		remote.Address = r.Base.Address[:at] + name + ".git"
	}
	return remote
}

func webAddress(repository api.Repository) string {
	return repository.Forge + "/" + repository.Name + ".git"
}

func isWeb(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}

func withoutCredentials(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		return address
	}
	server, path, _ := strings.Cut(rest, "/")
	at := strings.LastIndex(server, "@")
	if at < 0 {
		return address
	}
	user := ""
	if name, _, _ := strings.Cut(server[:at], ":"); !isWeb(address) {
		user = url.User(name).String() + "@"
	}
	return scheme + "://" + user + server[at+1:] + "/" + path
}

// String names it for a message.
func (r Remote) String() string {
	if r.Repository != nil {
		return r.Repository.Name
	}
	return cmp.Or(r.Name, r.Address)
}

package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/proc"
)

const (
	// probePatience is short, since a push to any other forge waits for it once.
	probePatience = 3 * time.Second
	maxProbeBytes = 1 << 20

	// How long it is remembered that a site is a forge, is none, or did not answer; and what is behind one of ssh's names.
	foundLife, otherLife, silentLife, aliasLife = 365 * 24 * time.Hour, time.Hour, time.Minute, time.Minute
)

// neverAsked are other vendors' sites, and the names that are reserved for examples.
var neverAsked = lexical.Lazy(`(^|\.)(gitlab\.com|bitbucket\.org|dev\.azure\.com|visualstudio\.com|sr\.ht|googlesource\.com|amazonaws\.com|example\.(com|org|net)|example|invalid)$`)

// detect returns the kind of a site that the settings do not name, or nothing.
func (r *Registry) detect(ctx context.Context, site string) api.ForgeKind {
	if a, _ := parseAddress(site); neverAsked().MatchString(a.name) {
		return ""
	}
	return r.probes.get(ctx, site, func() (api.ForgeKind, time.Duration) {
		kind, err := r.probe(ctx, site)
		switch {
		case err == nil:
			return kind, foundLife
		case api.HasCode(err, api.CodeUnknownForge):
			return "", otherLife
		default:
			return "", silentLife
		}
	})
}

// probe asks a site what it is. It sends no token, and follows no redirect.
func (r *Registry) probe(ctx context.Context, site string) (api.ForgeKind, error) {
	if a, _ := parseAddress(site); a.scheme == "https" && strings.HasSuffix(a.name, ".ghe.com") && len(a.path) == 0 {
		return api.ForgeGitHub, nil
	}
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	// Either may be closed to strangers, and is then known by how it refuses.
	gitea, err := ask(ctx, site+"/api/v1/version")
	if err != nil {
		return "", api.Errorf(api.CodeForgeUnreachable, "%s did not answer: %v. Check the address, or name its kind to add it without asking.", site, err)
	}
	if gitea.status == http.StatusOK && gitea.Version != "" || gitea.status == http.StatusForbidden && strings.Contains(gitea.Message, "signed in user") {
		return api.ForgeGitea, nil
	}
	github, err := ask(ctx, site+"/api/v3/meta")
	if err != nil {
		return "", api.Errorf(api.CodeForgeUnreachable, "%s did not answer: %v. Check the address, or name its kind to add it without asking.", site, err)
	}
	if github.InstalledVersion != "" || cmp.Or(github.header.Get("X-GitHub-Enterprise-Version"), github.header.Get("X-GitHub-Request-Id")) != "" {
		return api.ForgeGitHub, nil
	}
	return "", api.Errorf(api.CodeUnknownForge,
		"%s does not answer like GitHub Enterprise, Gitea or Forgejo. Give the address where its web pages start, without a repository, or name its kind.", site)
}

// probeReply has what either kind says of itself.
type probeReply struct {
	status           int
	header           http.Header
	Version          string `json:"version"`
	InstalledVersion string `json:"installed_version"`
	Message          string `json:"message"`
}

func ask(ctx context.Context, address string) (reply probeReply, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return reply, err
	}
	request.Close = true
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return reply, failed.Err
	} else if err != nil {
		return reply, err
	}
	defer func() { _ = response.Body.Close() }()
	_ = json.NewDecoder(io.LimitReader(response.Body, maxProbeBytes)).Decode(&reply) // any other page says nothing
	reply.status, reply.header = response.StatusCode, response.Header
	return reply, nil
}

// machineBehind has ssh read its config for a name, which connects to nothing.
func (r *Registry) machineBehind(ctx context.Context, alias string) string {
	return cmp.Or(r.aliases.get(ctx, alias, func() (string, time.Duration) {
		for line := range strings.Lines(printedBy(ctx, proc.Inherited(), "ssh", "-G", "--", alias)) {
			if name, found := strings.CutPrefix(strings.TrimSpace(line), "hostname "); found {
				return machineName(name), aliasLife
			}
		}
		return "", aliasLife
	}), alias)
}

// programPatience leaves gh time to read the keyring.
const programPatience = 10 * time.Second

// printedBy returns what a program printed, or nothing if it is missing or fails.
func printedBy(ctx context.Context, env []string, program string, args ...string) string {
	ctx, cancel := context.WithTimeout(ctx, programPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.WaitDelay = env, time.Second
	output, err := cmd.Output()
	if err != nil {
		return ""
	}
	return string(output)
}

package carry

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
)

// settings is what of the user's git settings a site's repository needs, to see the same files and make the same commits.
// It goes only outwards, and holds no credential.
type settings struct {
	Config map[string]string `json:"config"`
	LFS    bool              `json:"lfs"`
	// Exclude is the user's global rules and then the repository's own. Attributes rank apart, and so stay apart.
	Exclude          name `json:"exclude"`
	Attributes       name `json:"attributes"`
	GlobalAttributes name `json:"globalAttributes"`
}

// settingsOf includes the definitions of the filters that some file has, and the remotes that the branches go to.
func settingsOf(repo *git.Repo, config git.Config, filters map[string]string, branches ...string) *settings {
	own, _ := os.ReadFile(filepath.Join(repo.CommonDir, "info", "exclude")) // most have none
	s := &settings{
		Config: map[string]string{"core.autocrlf": cmp.Or(config["core.autocrlf"], "false"), "core.eol": cmp.Or(config["core.eol"], "native")},
		LFS:    hasFilter(config, "lfs"), Exclude: name(globalRules(config, "ignore")) + "\n" + name(own),
		Attributes: name(ownAttributes(repo)), GlobalAttributes: name(globalRules(config, "attributes")),
	}
	keys := []string{"user.name", "user.email"}
	choices := []string{"remote.pushdefault"}
	for _, branch := range branches {
		keys, choices = append(keys, "branch."+branch+".merge"), append(choices, "branch."+branch+".remote", "branch."+branch+".pushremote")
	}
	for _, key := range choices {
		if config["remote."+config[key]+".url"] != "" { // otherwise it is an address, which may hold credentials
			keys = append(keys, key)
		}
	}
	for _, filter := range slices.Compact(slices.Sorted(maps.Values(filters))) {
		if filter != "lfs" {
			keys = append(keys, "filter."+filter+".clean", "filter."+filter+".smudge", "filter."+filter+".process", "filter."+filter+".required")
		}
	}
	for key, value := range config {
		remote, isURL := strings.CutSuffix(key, ".url")
		switch {
		case slices.Contains(keys, key):
			s.Config[key] = value
		case !strings.HasPrefix(key, "remote."):
		case strings.HasSuffix(key, ".pushurl") && publicURL(unabbreviated(config, value)) != "":
			s.Config[key] = publicURL(unabbreviated(config, value))
		case isURL && publicURL(unabbreviated(config, value)) != "":
			s.Config[key] = publicURL(unabbreviated(config, value))
			s.Config[remote+".fetch"] = "+refs/heads/*:refs/remotes/" + strings.TrimPrefix(remote, "remote.") + "/*"
		case strings.HasSuffix(key, ".promisor"), strings.HasSuffix(key, ".partialclonefilter"), strings.HasSuffix(key, ".gh-resolved"):
			s.Config[key] = value
		}
	}
	if remote := config["extensions.partialclone"]; remote != "" {
		s.Config["remote."+remote+".promisor"] = "true"
	}
	return s
}

// unabbreviated applies insteadOf to a short form such as "gh:owner/name". A whole address is kept, since its mirror may be only this machine's.
func unabbreviated(config git.Config, address string) string {
	whole, longest := address, 0
	for key, short := range config {
		long, isRule := strings.CutSuffix(key, ".insteadof")
		if rest, matches := strings.CutPrefix(address, short); isRule && matches && len(short) > longest && !strings.Contains(address, "://") && !strings.Contains(address, "@") {
			whole, longest = strings.TrimPrefix(long, "url.")+rest, len(short)
		}
	}
	return whole
}

// publicURL returns a remote's address without its credentials, or "" for one that means nothing on another machine.
func publicURL(address string) string {
	if !strings.Contains(address, "://") {
		if server, _, found := strings.Cut(address, ":"); !found || len(server) < 2 || strings.Contains(server, "/") || strings.Contains(address, "::") {
			return ""
		}
		return address // [user@]server:path
	}
	parsed, err := url.Parse(address)
	if err != nil || !slices.Contains([]string{"http", "https", "ssh", "git"}, parsed.Scheme) {
		return ""
	}
	user := parsed.User.Username()
	if parsed.User, parsed.RawQuery = nil, ""; parsed.Scheme == "ssh" && user != "" {
		parsed.User = url.User(user)
	}
	return parsed.String()
}

func ownAttributes(repo *git.Repo) []byte {
	rules, _ := os.ReadFile(filepath.Join(repo.CommonDir, "info", "attributes")) // most have none
	return rules
}

// globalRules reads the user's file of "ignore" or "attributes" rules, from where git looks for it.
func globalRules(config git.Config, kind string) []byte {
	home, _ := os.UserHomeDir()
	file, set := config[map[string]string{"ignore": "core.excludesfile", "attributes": "core.attributesfile"}[kind]]
	if !set {
		file = filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", kind)
	} else if below, ok := strings.CutPrefix(file, "~/"); ok {
		file = filepath.Join(home, below)
	}
	rules, _ := os.ReadFile(file) // git passes over one that it cannot read
	return rules
}

// configure gives one of a site's repositories the settings, in place of those that its own user has.
func (c *Carrier) configure(ctx context.Context, repo *git.Repo, s *settings) error {
	if s == nil {
		return nil
	}
	values := lfsSettings(s.LFS, c.hasLFS())
	for key, value := range s.Config {
		values[key] = &value
	}
	info := filepath.Join(repo.CommonDir, "info")
	values["core.excludesfile"], values["core.attributesfile"] = new(os.DevNull), new(os.DevNull)
	if s.GlobalAttributes != "" {
		values["core.attributesfile"] = new(filepath.Join(info, "global-attributes"))
	}
	return c.locked(ctx, repo.CommonDir, func() error {
		for file, rules := range map[string]name{"exclude": s.Exclude, "attributes": s.Attributes, "global-attributes": s.GlobalAttributes} {
			if err := putFile(filepath.Join(info, file), []byte(rules)); err != nil {
				return err
			}
		}
		return setConfig(ctx, repo, values)
	})
}

// setConfig changes what differs in the config of a repository that Spinney made. A nil value is unset.
func setConfig(ctx context.Context, repo *git.Repo, values map[string]*string) error {
	now, err := repo.Config(ctx, "--local")
	for _, key := range slices.Sorted(maps.Keys(values)) {
		switch old, set := now[key]; {
		case err != nil:
		case values[key] == nil && set:
			err = repo.Command("config", "--local", "--unset-all", key).Run(ctx)
		case values[key] != nil && (!set || old != *values[key]):
			err = repo.Command("config", "--local", "--replace-all", "--", key, *values[key]).Run(ctx)
		}
	}
	return err
}

// putFile durably gives one of Spinney's own files its content, whole or not at all. No file counts as an empty one.
func putFile(path string, content []byte) error {
	if old, _ := os.ReadFile(path); string(old) == string(content) {
		return nil
	}
	return putWhole(path, func(draft *os.File) error {
		_, err := draft.Write(content)
		return err
	})
}

func putWhole(path string, write func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".spinney-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	if err = write(draft); err != nil {
		_ = draft.Close()
		return err
	}
	if err := errors.Join(draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync() // not every system can
		_ = dir.Close()
	}
	return nil
}

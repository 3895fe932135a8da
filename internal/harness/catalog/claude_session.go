package catalog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

type object = map[string]any

// claudeMeta makes Claude Code ask. Its allow rules, from the user, the repository or a skill, would
// skip Spinney's permission modes. The switch that turns them off takes deny and ask rules with it,
// so those are handed back.
func claudeMeta(l *launch) object {
	env, dir := l.env, l.spec.Dirs[0]
	changes := []string{"Edit", "Write", "NotebookEdit"}
	rules := claudeRules{Deny: []string{}, Ask: changes}
	rules.add(filepath.Join(claudeDir(env), "settings.json"), claudeDir(env))
	for _, project := range projectDirs(dir) {
		rules.add(filepath.Join(project, ".claude", "settings.json"), dir)
		rules.add(filepath.Join(project, ".claude", "settings.local.json"), dir)
	}
	options := object{
		"promptSuggestions":               false, // each is a model request that the user pays for
		"allowDangerouslySkipPermissions": false,
		// These make worktrees unasked, and work where the window does not show.
		"disallowedTools": []string{"EnterWorktree", "ExitWorktree", "Agent(isolation:worktree)"},
		"managedSettings": object{"allowManagedPermissionRulesOnly": true, "permissions": rules},
		// An organisation's own managed settings displace the above. These hold even then.
		"settings": object{"permissions": object{"ask": changes, "deny": append([]string{}, l.spec.Config.ClaudeDeny...)}, "sandbox": object{"autoAllowBashIfSandboxed": false}},
	}
	if l.spec.Config.Withheld {
		options["settingSources"] = []string{"user"}
	}
	return object{"claudeCode": object{"options": options}}
}

type claudeRules struct {
	Deny []string `json:"deny"`
	Ask  []string `json:"ask"`
}

// anchoredRule matches a path with one leading slash, which counts from where the rule was written.
var anchoredRule = regexp.MustCompile(`^(Read|Edit|Write|NotebookEdit|Glob|Grep)\(/([^/].*)$`)

func (r *claudeRules) add(file, anchor string) {
	var config struct{ Permissions claudeRules }
	readJSON(file, &config)
	absolute := func(rules []string) []string {
		for i, rule := range rules {
			if match := anchoredRule.FindStringSubmatch(rule); match != nil {
				rules[i] = match[1] + "(//" + posixPath(anchor) + "/" + match[2]
			}
		}
		return rules
	}
	r.Deny = append(r.Deny, absolute(config.Permissions.Deny)...)
	r.Ask = append(r.Ask, absolute(config.Permissions.Ask)...)
}

// posixPath is an absolute path as rules write it, less its leading slash.
func posixPath(path string) string {
	volume := filepath.VolumeName(path)
	return strings.TrimPrefix(strings.ToLower(strings.TrimSuffix(volume, ":"))+filepath.ToSlash(path[len(volume):]), "/")
}

// checkoutDirs is dir, and the top of its checkout if that is another folder.
func checkoutDirs(dir string) []string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			return slices.Compact([]string{dir, top})
		}
	}
	return []string{dir}
}

// projectDirs is where Claude Code's settings for a project may be: in the checkout, and in the main checkout.
func projectDirs(dir string) []string {
	dirs := checkoutDirs(dir)
	top := dirs[len(dirs)-1]
	gitDir, _ := strings.CutPrefix(strings.TrimSpace(string(readConfig(filepath.Join(top, ".git")))), "gitdir: ")
	if main, _, ok := strings.Cut(filepath.ToSlash(gitDir), "/.git/worktrees/"); ok {
		if !filepath.IsAbs(main) {
			main = filepath.Join(top, main)
		}
		dirs = append(dirs, main)
	}
	return dirs
}

// claudeSavedCost finds the total in a session's transcript. Claude Code counts on from there,
// which after a kill is not the last total that it reported.
func claudeSavedCost(env environment) func(session string) (float64, bool) {
	return func(session string) (float64, bool) {
		projects := os.DirFS(filepath.Join(claudeDir(env), "projects"))
		paths, _ := fs.Glob(projects, "*/"+session+".jsonl")
		if len(paths) != 1 {
			return 0, false
		}
		file, err := projects.Open(paths[0])
		if err != nil {
			return 0, false
		}
		defer func() { _ = file.Close() }()
		total := 0.0
		lines := bufio.NewScanner(file)
		lines.Buffer(nil, maxConfigBytes)
		for lines.Scan() {
			var saved struct {
				Type         string
				TotalCostUSD float64
			}
			if bytes.Contains(lines.Bytes(), []byte(`"cost-state"`)) && json.Unmarshal(lines.Bytes(), &saved) == nil && saved.Type == "cost-state" {
				total = saved.TotalCostUSD
			}
		}
		return total, lines.Err() == nil
	}
}

package catalog

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/spinney-app/spinney/backend/api"
)

const openCodeContent = "OPENCODE_CONFIG_CONTENT"

// openCodeRule is one of OpenCode's permission rules, of which the last that matches wins.
type openCodeRule struct{ tool, pattern, action string }

// prepareOpenCode makes OpenCode ask, by rules that come after all others. The user's denials are repeated after them.
func prepareOpenCode(l *launch) error {
	var config, agents map[string]json.RawMessage
	content := standardJSON([]byte(cmp.Or(l.env.get(openCodeContent), "{}")))
	if json.Unmarshal(content, &config) != nil || config == nil {
		return api.Errorf(api.CodeBadSettings, "%s is not a JSON object. Correct it, or unset it.", openCodeContent)
	}
	if _ = json.Unmarshal(config["agent"], &agents); agents == nil {
		agents = map[string]json.RawMessage{}
	}
	configs := append(openCodeConfigs(l), content, []byte(`{"permission":`+cmp.Or(l.env.get("OPENCODE_PERMISSION"), "{}")+`}`))
	for _, name := range []string{"build", "plan", "explore"} {
		var agent map[string]json.RawMessage
		if _ = json.Unmarshal(agents[name], &agent); agent == nil {
			agent = map[string]json.RawMessage{}
		}
		agent["permission"] = encodeRules(openCodeRules(name, usersRules(configs, name), l.otherRoots()))
		agents[name], _ = json.Marshal(agent) // all of these came from JSON
	}
	config["agent"], _ = json.Marshal(agents)
	content, _ = json.Marshal(config)
	l.set(openCodeContent, string(content))
	l.setDefault("OPENCODE_DISABLE_AUTOUPDATE", "1")
	return nil
}

// openCodeRules is for one of its agents. A subagent's requests never reach Spinney and would hang
// the turn, so the only one allowed is explore, with nothing to ask about.
func openCodeRules(agent string, users []openCodeRule, roots []string) []openCodeRule {
	ask := "ask"
	if agent == "explore" {
		ask = "deny"
	}
	var rules []openCodeRule
	for _, tool := range []string{"bash", "edit", "webfetch", "websearch", "*_*"} { // the last is MCP tools, and other folders
		rules = append(rules, openCodeRule{tool, "*", ask})
	}
	if agent == "plan" {
		rules = append(rules, openCodeRule{"edit", "*", "deny"})
	}
	for _, root := range roots {
		rules = append(rules, openCodeRule{"external_directory", filepath.Join(root, "*"), "allow"})
	}
	if agent == "explore" {
		return append(rules, openCodeRule{"read", "*.env", ask}, openCodeRule{"read", "*.env.*", ask})
	}
	if first := slices.IndexFunc(users, func(rule openCodeRule) bool { return rule.action == "deny" }); first >= 0 {
		for _, rule := range users[first:] { // what follows a denial may be an exception to it
			if rule.action != "deny" {
				rule.action = ask
			}
			rules = append(rules, rule)
		}
	}
	return append(rules, openCodeRule{"task", "*", "deny"}, openCodeRule{"task", "explore", "allow"})
}

// encodeRules gives each rule a key that no config uses, since a key that is merged keeps its earlier place.
func encodeRules(rules []openCodeRule) json.RawMessage {
	var members []string
	used := map[string]bool{}
	for _, rule := range rules {
		key := rule.tool + "*"
		if !strings.HasSuffix(rule.tool, "*") && rule.tool != "" {
			key = rule.tool[:len(rule.tool)-1] + "?"
		}
		for starred := rule.tool + "*"; used[key]; starred += "*" {
			key = starred
		}
		used[key] = true
		member, _ := json.Marshal(object{key: object{rule.pattern: rule.action}}) // plain values
		members = append(members, string(member[1:len(member)-1]))
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

func openCodeConfigs(l *launch) (configs [][]byte) {
	dirs := []string{l.env.xdg("CONFIG", ".config", "opencode")}
	for _, project := range slices.Backward(checkoutDirs(l.spec.Dirs[0])) {
		dirs = append(dirs, project, filepath.Join(project, ".opencode"))
	}
	paths := []string{filepath.Join(dirs[0], "config.json"), l.env.get("OPENCODE_CONFIG")}
	for _, dir := range dirs {
		paths = append(paths, filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc"))
	}
	for _, path := range paths {
		configs = append(configs, standardJSON(readConfig(path)))
	}
	return configs
}

// usersRules lists the rules for all agents, and then those for this one.
func usersRules(configs [][]byte, agent string) (rules []openCodeRule) {
	for _, place := range []string{"/permission", "/agent/" + agent + "/permission"} {
		for _, config := range configs {
			if root, err := hujson.Parse(config); err == nil && root.Find(place) != nil {
				eachMember(*root.Find(place), func(tool string, patterns hujson.Value) {
					eachMember(patterns, func(pattern string, action hujson.Value) {
						text, _ := action.Value.(hujson.Literal)
						rules = append(rules, openCodeRule{tool, pattern, text.String()})
					})
				})
			}
		}
	}
	return rules
}

// eachMember goes through an object in order. Any other value stands for all keys.
func eachMember(value hujson.Value, visit func(key string, value hujson.Value)) {
	members, ok := value.Value.(*hujson.Object)
	if !ok {
		visit("*", value)
		return
	}
	for _, member := range members.Members {
		key, _ := member.Name.Value.(hujson.Literal)
		visit(key.String(), member.Value)
	}
}

package repoconfig

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// Selection is the configuration as one harness gets it.
type Selection struct {
	Config AgentConfig
	// Report says what became of each piece.
	Report api.Config
	// Caveats are what the user should be told once: what does not hold under this harness.
	Caveats []string
}

// Unskippable says why an agent cannot go on without some grants, or nothing if it can.
func Unskippable(preset string, grants []Grant) string {
	at := slices.IndexFunc(grants, func(g Grant) bool { return loadsItself(preset, g.From) && g.Digest != "" })
	if at < 0 || preset == claude {
		return ""
	}
	return fmt.Sprintf("This harness reads %s by itself, and Spinney cannot switch that off. Approve it, or stop the agent and change the file or the harness.", grants[at].From.Name)
}

type selecting struct {
	Selection
	preset, workingDir string
	refused            []Grant
}

// Select narrows what was found to what a preset is given, leaving out the grants that are not approved.
func (f Found) Select(preset string, unapproved []Grant) Selection {
	s := &selecting{preset: preset, workingDir: f.all.reader.workingDir, refused: unapproved}
	s.Report = api.Config{Entries: []api.ConfigEntry{}, Commands: []api.Command{}, Warnings: f.Warnings}
	s.Config = AgentConfig{Harness: preset, Ignores: f.all.Ignores}
	if preset == Builtin {
		s.Config.reader = f.all.reader
	}
	if preset == claude && slices.ContainsFunc(unapproved, func(g Grant) bool { return loadsItself(preset, g.From) }) {
		s.Config.Withheld, s.Config.ClaudeDeny = true, f.all.ClaudeDeny
		s.Caveats = append(s.Caveats, "Claude Code was started without any of the repository's Claude Code settings, since it takes all or none. "+
			"Spinney gives it the instructions, commands and deny lists, and what you have approved.")
	}
	s.rules(f.all.Rules)
	s.skills(f.all.Skills)
	s.ignores(f.all.Ignores)
	s.permissions(f.all.Permissions)
	s.servers(f.all.MCP)
	s.hooks(f.all.Hooks)
	for _, grant := range f.Grants(preset) {
		if s.own(grant.From) {
			s.Config.Loaded = append(s.Config.Loaded, grant.Digest)
		}
		if grant.foreign {
			kind, use := "hook", api.UsedByHarness
			if grant.List.Purpose == api.PurposeMCP {
				kind = "mcp"
			}
			if slices.ContainsFunc(unapproved, func(g Grant) bool { return g.Digest == grant.Digest }) {
				use = api.UseUnapproved
			} else if !s.own(grant.From) {
				use = api.UseNone
			}
			s.enter(kind, grant.From.Name, strings.Join(grant.List.Commands, "\n"), grant.From, use, "")
		}
	}
	return s.Selection
}

// Aside is Select for a side question, which starts no hook and no MCP server of the repository's wherever that can be helped.
func (f Found) Aside(preset string, unapproved []Grant) AgentConfig {
	if preset == claude {
		unapproved = f.Grants(preset)
	}
	config := f.Select(preset, unapproved).Config
	config.MCP, config.Hooks = nil, nil
	return config
}

func (s *selecting) own(from Origin) bool {
	return loadsItself(s.preset, from) && (from.Personal() || !s.Config.Withheld)
}

// use says who acts on something that may need approval.
func (s *selecting) use(purpose api.CommandPurpose, from Origin) api.ConfigUse {
	switch {
	case slices.ContainsFunc(s.refused, func(g Grant) bool {
		return g.List.Purpose == purpose && g.From.Path == from.Path && !g.foreign && g.Digest != ""
	}):
		return api.UseUnapproved
	case s.own(from):
		return api.UsedByHarness
	default:
		return api.UsedBySpinney
	}
}

func (s *selecting) enter(kind, name, detail string, from Origin, use api.ConfigUse, note string) {
	s.Report.Entries = append(s.Report.Entries, api.ConfigEntry{Kind: kind, Name: name, Source: from.Path, Detail: detail, Use: use, Note: note})
}

const builtinAlone = "Only the built-in harness is given it."

func (s *selecting) rules(rules []Rule) {
	for _, rule := range rules {
		kind, when := "rule", "when a prompt names @"+rule.Name
		switch {
		case rule.Name == rule.From.Name:
			kind, when = "instructions", "always"
		case rule.Always:
			when = "always"
		case len(rule.Globs) > 0:
			when = "for " + strings.Join(rule.Globs, ", ")
		case rule.onRequest():
			when = "on request: " + rule.Description
		}
		switch {
		case s.own(rule.From):
			s.enter(kind, rule.Name, when, rule.From, api.UsedByHarness, "")
		case s.preset == Builtin, s.Config.Withheld && rule.Always && !rule.From.Personal():
			s.enter(kind, rule.Name, when, rule.From, api.UsedBySpinney, "")
			s.Config.Rules = append(s.Config.Rules, rule)
		default:
			s.enter(kind, rule.Name, when, rule.From, api.UseNone, builtinAlone)
		}
	}
}

func (s *selecting) skills(skills []Skill) {
	for _, skill := range skills {
		kind, use, note := "skill", api.UsedBySpinney, ""
		if skill.isCommand() {
			kind = "command"
		}
		switch {
		case s.own(skill.From) && s.preset == claude: // the one preset that is known to take /name over ACP
			use = api.UsedByHarness
		case s.own(skill.From) && !skill.isCommand():
			use, note = api.UsedByHarness, "Spinney fills it in when a prompt starts with /"+skill.Name+"."
		case s.preset != Builtin && !skill.ForUser:
			use, note = api.UseNone, builtinAlone
		case s.preset != Builtin && skill.ForModel:
			note = "Only when a prompt starts with /" + skill.Name + "."
		}
		s.enter(kind, skill.Name, skill.Description, skill.From, use, note)
		if use == api.UsedBySpinney || use == api.UsedByHarness && note != "" {
			s.Config.Skills = append(s.Config.Skills, skill)
		}
		if skill.ForUser {
			s.Report.Commands = append(s.Report.Commands, api.Command{Name: skill.Name, Description: skill.Description, Hint: skill.Hint})
		}
	}
	if s.preset == Builtin && !slices.ContainsFunc(s.Report.Commands, func(c api.Command) bool { return c.Name == "compact" }) {
		s.Report.Commands = append(s.Report.Commands, api.Command{Name: "compact", Description: "Summarise the conversation to make room", Hint: "what to keep"})
	}
	slices.SortFunc(s.Report.Commands, func(a, b api.Command) int { return cmp.Compare(a.Name, b.Name) })
}

func (s *selecting) ignores(files []IgnoreFile) {
	for _, file := range files {
		switch {
		case s.preset == Builtin:
			s.enter("ignore", file.From.Name, "", file.From, api.UsedBySpinney, "Shell commands and MCP servers can still read the files.")
		case s.own(file.From):
			s.enter("ignore", file.From.Name, "", file.From, api.UsedByHarness, "")
		default:
			s.enter("ignore", file.From.Name, "", file.From, api.UseNone, builtinAlone)
			s.Caveats = append(s.Caveats, "This harness does not follow .cursorignore, so it can read the files that are listed there.")
		}
	}
}

func (s *selecting) permissions(permissions []Permission) {
	for _, permission := range permissions {
		use, note := s.use("", permission.From), ""
		if permission.Effect == api.EffectAllow {
			if use = s.use(api.PurposeAllow, permission.From); use == api.UsedByHarness && s.preset == claude {
				use = api.UsedBySpinney // Claude Code's own are switched off, so that it asks
			}
		}
		if use == api.UsedBySpinney && s.preset != Builtin && permission.Effect != api.EffectAllow {
			note = "Only for the calls that this harness asks permission for."
			s.Caveats = append(s.Caveats, fmt.Sprintf("The deny and ask lists of %s hold only for the calls that this harness asks permission for. It reads files and runs some commands without asking.", permission.Source))
		}
		s.enter("permission", redact(permission.Pattern), string(permission.Effect), permission.From, use, note)
		if use != api.UseUnapproved {
			s.Config.Permissions = append(s.Config.Permissions, permission)
		}
	}
}

// servers keeps one of each name: the harness's own, or else the nearest.
func (s *selecting) servers(servers []MCPServer) {
	taken := map[string]Origin{}
	for _, server := range servers {
		if s.use(api.PurposeMCP, server.From) == api.UsedByHarness {
			taken[server.Name] = server.From
		}
	}
	servers = slices.Clone(servers)
	slices.SortStableFunc(servers, func(a, b MCPServer) int { return a.From.compare(b.From) })
	for _, server := range servers {
		use, note := s.use(api.PurposeMCP, server.From), ""
		if winner, ok := taken[server.Name]; ok && use == api.UsedBySpinney {
			use, note = api.UseNone, "The server of this name in "+winner.Path+" is used."
		} else if use == api.UsedBySpinney {
			taken[server.Name], s.Config.MCP = server.From, append(s.Config.MCP, s.inItsFolder(server))
		}
		s.enter("mcp", server.Name, server.shown, server.From, use, note)
	}
}

// inItsFolder makes up for ACP, which cannot name a server's folder, so that harnesses start it in their own.
func (s *selecting) inItsFolder(server MCPServer) MCPServer {
	if s.preset != Builtin && server.URL == "" && server.Dir != s.workingDir && runtime.GOOS != "windows" {
		server.Command = append([]string{"/bin/sh", "-c", `cd "$0" && exec "$@"`, server.Dir}, server.Command...)
	}
	return server
}

func (s *selecting) hooks(hooks []Hook) {
	notes := map[reach]string{
		whenAsked:   "It runs only for the calls that this harness asks permission for.",
		afterwards:  "It runs once this harness has reported the call, and what it tells the model goes with the next prompt.",
		builtinOnly: "This harness gives Spinney no chance to run it.",
	}
	// The same hook is often in two files. It runs once, and not at all if the harness runs it.
	identity := func(h Hook) string { return digest([]any{h.Event, h.Command, h.Args, h.Matcher, h.If, h.Dir}) }
	running := map[string]bool{}
	for _, h := range hooks {
		if s.use(api.PurposeHooks, h.From) == api.UsedByHarness {
			running[identity(h)] = true
		}
	}
	for _, h := range hooks {
		use, note := s.use(api.PurposeHooks, h.From), ""
		switch {
		case use != api.UsedBySpinney:
		case h.unusable != "":
			use, note = api.UseNone, h.unusable
		case running[identity(h)]:
			s.enter("hook", h.Event, h.line(), h.From, api.UseNone, "The same hook is listed twice, and runs once.")
			continue
		case s.preset != Builtin:
			if note = notes[h.reach()]; h.reach() == builtinOnly {
				use = api.UseNone
			}
		}
		if use == api.UsedBySpinney {
			running[identity(h)], s.Config.Hooks = true, append(s.Config.Hooks, h)
		}
		if use == api.UseNone {
			s.Caveats = append(s.Caveats, fmt.Sprintf("A %s hook in %s is not run. %s", h.Event, h.From.Short(), note))
		} else if note != "" && h.reach() == whenAsked {
			s.Caveats = append(s.Caveats, fmt.Sprintf("A %s hook in %s cannot see every call. %s", h.Event, h.From.Short(), note))
		}
		s.enter("hook", h.Event, h.line(), h.From, use, note)
	}
}

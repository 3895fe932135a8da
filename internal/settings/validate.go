package settings

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

// problem is what is wrong with the value at a path of keys. It never repeats a value, which may be a key in the wrong place.
type problem struct {
	keys []string
	text string
}

type rule struct {
	key, must string // a key may have dots
	met       bool
}

func firstUnmet(under []string, rules ...rule) *problem {
	for _, r := range rules {
		if !r.met {
			return &problem{slices.Concat(under, strings.Split(r.key, ".")), r.key + " must " + r.must}
		}
	}
	return nil
}

const (
	notNegative  = "be 0 or more"
	positive     = "be more than 0"
	modelName    = "name a model as PROVIDER/MODEL"
	namesProgram = "start with a program"
)

func (s Settings) validate() *problem {
	found := firstUnmet(nil, slices.Concat([]rule{
		{"maxWorkingAgents", "be at least 1", s.MaxWorkingAgents >= 1},
		{"defaultHarness", "name a harness", s.DefaultHarness != ""},
		{"worktreeMaxCount", "be at least 1", s.WorktreeMaxCount >= 1},
		{"worktreeCleanupIntervalHours", positive, s.WorktreeCleanupIntervalHours > 0},
		{"trashRetentionDays", notNegative, s.TrashRetentionDays >= 0},
		{"snapshotRetentionDays", notNegative, s.SnapshotRetentionDays >= 0},
		{"defaultModel", modelName, isModelOrEmpty(s.DefaultModel)},
		{"fallbackModel", modelName, isModelOrEmpty(s.FallbackModel)},
		{"unpriced.tokensPerUsd", positive, s.Unpriced.TokensPerUSD > 0},
		{"unpriced.minutesPerUsd", positive, s.Unpriced.MinutesPerUSD > 0},
		{"onLimit.action", `be "ask", "wait" or "switch"`, slices.Contains([]string{"ask", "wait", "switch"}, s.OnLimit.Action)},
		{"onLimit", "name a harness or a model to switch to", s.OnLimit.Action != "switch" || s.OnLimit.Harness+s.OnLimit.Model != ""},
		{"stallMinutes", notNegative, s.StallMinutes >= 0},
		{"maxRestarts", notNegative, s.MaxRestarts >= 0},
		{"sandbox", `be "auto" or "off"`, s.Sandbox == "auto" || s.Sandbox == "off"},
		{"sandboxWritable", `hold only absolute paths, or ones that start with "~/"`, !slices.ContainsFunc(s.SandboxWritable, isRelative)},
		{"ide", `be "auto", "command" or the name of an IDE`, s.IDE != ""},
		{"ideCommand", `be set, since ide is "command"`, s.IDE != "command" || len(s.IDECommand) > 0},
		{"ideCommand", namesProgram, isCommandOrEmpty(s.IDECommand)},
		{"terminalShell", namesProgram, isCommandOrEmpty(s.TerminalShell)},
		{"maxRunningChecks", "be at least 1", s.MaxRunningChecks >= 1},
		{"checkTimeoutMinutes", positive, s.CheckTimeoutMinutes > 0},
		{"maxSubagents", notNegative, s.MaxSubagents >= 0},
		{"autopilotMaxRounds", "be from 1 to 100", s.AutopilotMaxRounds >= 1 && s.AutopilotMaxRounds <= 100},
		{"forgePollSeconds", "be from 0.1 to 3600", s.ForgePollSeconds >= 0.1 && s.ForgePollSeconds <= 3600},
		{"landMethod", `be "merge", "squash" or "rebase"`, slices.Contains([]string{"merge", "squash", "rebase"}, s.LandMethod)},
	}, budgetRules("agentBudget", s.AgentBudget), budgetRules("dailyBudget", s.DailyBudget))...)
	for _, name := range slices.Sorted(maps.Keys(s.Harnesses)) {
		found = cmp.Or(found, s.Harnesses[name].validate(name))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Providers)) {
		found = cmp.Or(found, s.validateProvider(name))
	}
	for _, name := range slices.Sorted(maps.Keys(s.ModelAliases)) {
		found = cmp.Or(found, validateAlias(name, s.ModelAliases[name]))
	}
	return cmp.Or(found, s.validateForges(), s.validateHosts())
}

func validateAlias(name, target string) *problem {
	at := []string{"modelAliases", name}
	if !providerName().MatchString(name) {
		return &problem{at, "an alias must " + nameRule}
	}
	if harness, model, split := strings.Cut(target, ":"); harness == "" || strings.ContainsAny(harness, "/,") || split && model == "" {
		return &problem{at, "an alias must stand for HARNESS or HARNESS:MODEL, such as claude:sonnet"}
	}
	return nil
}

func isModelOrEmpty(name string) bool {
	provider, model, _ := strings.Cut(name, "/")
	return name == "" || (provider != "" && model != "")
}

func isCommandOrEmpty(words []string) bool { return len(words) == 0 || words[0] != "" }

func isRelative(path string) bool { return !filepath.IsAbs(path) && !strings.HasPrefix(path, "~/") }

func budgetRules(key string, b api.Budget) []rule {
	return []rule{
		{key + ".usd", notNegative, b.USD >= 0}, {key + ".tokens", notNegative, b.Tokens >= 0},
		{key + ".turns", notNegative, b.Turns >= 0}, {key + ".minutes", notNegative, b.Minutes >= 0},
	}
}

func (h Harness) validate(name string) *problem {
	at := []string{"harnesses", name}
	if name == "" || strings.ContainsAny(name, "/:,") {
		return &problem{at, `a harness's name must not be empty or hold "/", ":" or ","`}
	}
	if !isCommandOrEmpty(h.Command) || h.Terminal && len(h.Command) == 0 {
		return &problem{append(at, "command"), "the command must start with a program"}
	}
	for variable := range h.Env {
		if variable == "" || strings.ContainsAny(variable, "=\x00") {
			return &problem{append(at, "env", variable), `a variable's name must not be empty or hold "="`}
		}
	}
	return nil
}

var (
	providerName = lexical.Lazy(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)
	variableName = regexp.MustCompile(`^([A-Za-z_][A-Za-z0-9_]*)?$`)
)

// CheckProvider fails with api.CodeInvalid unless the provider could be written to the settings.
func CheckProvider(name string, p Provider) error {
	return Settings{Providers: map[string]Provider{name: p}}.validateProvider(name).refusal()
}

func (p *problem) refusal() error {
	if p == nil {
		return nil
	}
	return api.Errorf(api.CodeInvalid, "The settings were not changed: %s.", p.text)
}

func (s Settings) validateProvider(name string) *problem {
	at := []string{"providers", name}
	if !providerName().MatchString(name) {
		return &problem{at, "a provider's name must " + nameRule}
	}
	p, _ := s.Provider(name)
	address, _ := url.Parse(p.BaseURL)
	isWeb := isWebAddress(p.BaseURL)
	found := firstUnmet(at,
		rule{"api", `be "anthropic", "openai-responses" or "openai-chat"`, slices.Contains([]api.ProviderAPI{api.APIAnthropic, api.APIOpenAIResponses, api.APIOpenAIChat}, p.API)},
		rule{"baseUrl", "be an address such as http://127.0.0.1:8080/v1", isWeb},
		rule{"baseUrl", `hold no login, "?" or "#" (give a key with ` + "`spinney provider key`)", isWeb && address.User == nil && !strings.ContainsAny(p.BaseURL, "?#")},
		rule{"apiKeyEnv", "be the name of the variable that holds the key, such as LAB_KEY", variableName.MatchString(p.APIKeyEnv)},
		rule{"timeoutSeconds", positive, p.TimeoutSeconds >= 0},
	)
	if _, unnamed := p.Models[""]; unnamed {
		found = cmp.Or(found, &problem{append(at, "models"), "a model's ID must not be empty"})
	}
	for _, id := range slices.Sorted(maps.Keys(p.Models)) {
		found = cmp.Or(found, firstUnmet([]string{"providers", name, "models", id}, modelRules(p.Models[id])...))
	}
	return found
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}

func modelRules(m api.ModelSettings) []rule {
	rules := []rule{{"contextTokens", positive, m.ContextTokens >= 0}, {"outputTokens", positive, m.OutputTokens >= 0}}
	if p := m.Prices; p != nil {
		isNegative := func(price *float64) bool { return price != nil && *price < 0 }
		rules = append(rules,
			rule{"prices", `give "input" and "output", in dollars for a million tokens`, p.Input != nil && p.Output != nil},
			rule{"prices", notNegative, !slices.ContainsFunc([]*float64{p.Input, p.Output, p.CacheRead, p.CacheWrite}, isNegative)})
	}
	return rules
}

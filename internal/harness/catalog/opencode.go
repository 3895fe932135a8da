package catalog

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"
)

// openCodeKeys are the best known of the many variables that give OpenCode a provider.
var openCodeKeys = []string{"OPENCODE_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "GEMINI_API_KEY"}

func openCodeState(env environment) []string {
	return []string{
		env.xdg("DATA", ".local/share", "opencode"), env.xdg("STATE", ".local/state", "opencode"), env.xdg("CACHE", ".cache", "opencode"),
		env.xdg("CONFIG", ".config", "opencode"), // where it installs its plugins
	}
}

// openCodeAccount lists every provider, as the one that pays goes with the model. Some models need none.
func openCodeAccount(env environment) account {
	var stored map[string]struct{ Type, Key string }
	readJSON(filepath.Join(env.xdg("DATA", ".local/share", "opencode"), "auth.json"), &stored)
	var payers []string
	for _, provider := range slices.Sorted(maps.Keys(stored)) {
		if stored[provider].Type == "api" {
			payers = append(payers, provider+" API key"+hint(stored[provider].Key))
		} else {
			payers = append(payers, provider+" login")
		}
	}
	for _, variable := range openCodeKeys {
		if env.get(variable) != "" {
			payers = append(payers, keyIn(env, variable).name)
		}
	}
	if len(payers) == 0 {
		return account{name: "The model's provider, as set in OpenCode's config"}
	}
	return account{name: "The model's provider: " + strings.Join(payers, "; ")}
}

// openCodeBinary makes the choice that the package's install script would.
func openCodeBinary(modules string) string {
	name, program := "opencode-"+runtime.GOOS+"-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1), "opencode"
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	if runtime.GOARCH == "amd64" && !cpu.X86.HasAVX2 {
		name += "-baseline"
	}
	if _, err := os.Stat("/etc/alpine-release"); err == nil {
		name += "-musl"
	}
	return filepath.Join(modules, name, "bin", program)
}

// Package settings reads settings.json. It accepts the file as people save it, and
// reports a broken one with its line and column.
package settings

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/jsonc"
)

// Settings is the content of settings.json. Unknown keys are ignored, so a newer file still loads.
type Settings struct {
	DefaultHarness   string             `json:"defaultHarness"`
	Harnesses        map[string]Harness `json:"harnesses"`
	MaxWorkingAgents int                `json:"maxWorkingAgents"`
}

// Harness is any ACP command. Under a preset's name, it adjusts that preset.
type Harness struct {
	Command []string          `json:"command"`
	Env     map[string]string `json:"env"`
}

// Defaults returns the settings in force without a file.
func Defaults() Settings {
	return Settings{DefaultHarness: "claude", MaxWorkingAgents: 16}
}

// Load reads the file at path. A missing file gives the defaults, and so does a broken one, with an error.
func Load(path string) (Settings, error) {
	loaded := Defaults()
	doc, err := jsonc.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return loaded, nil
	}
	if err == nil {
		err = doc.Decode(&loaded)
	}
	if err == nil {
		err = loaded.validate(doc)
	}
	if err != nil {
		return Defaults(), api.Errorf(api.CodeBadSettings, "%s: %v. Correct the file and save it.", path, err)
	}
	return loaded, nil
}

func (s Settings) validate(doc *jsonc.Document) error {
	if s.MaxWorkingAgents < 1 {
		return doc.ErrorAt([]string{"maxWorkingAgents"}, "maxWorkingAgents must be at least 1")
	}
	if s.DefaultHarness == "" {
		return doc.ErrorAt([]string{"defaultHarness"}, "defaultHarness must name a harness")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Harnesses)) {
		at := []string{"harnesses", name}
		if name == "" || strings.ContainsAny(name, "/:,") {
			return doc.ErrorAt(at, `a harness's name must not be empty or hold "/", ":" or ","`)
		}
		if command := s.Harnesses[name].Command; len(command) > 0 && command[0] == "" {
			return doc.ErrorAt(append(at, "command"), "the command must start with a program")
		}
		for variable := range s.Harnesses[name].Env {
			if variable == "" || strings.ContainsAny(variable, "=\x00") {
				return doc.ErrorAt(append(at, "env", variable), `a variable's name must not be empty or hold "="`)
			}
		}
	}
	return nil
}

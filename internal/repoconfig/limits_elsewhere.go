package repoconfig

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/jsonc"
)

// LimitFiles returns, by name, a folder's files that restrain an agent, with nothing else left in them.
// They can go to another host where the whole, with its variables and allow lists, must not.
func LimitFiles(dir string) map[string][]byte {
	files := map[string][]byte{}
	for name, lists := range map[string][]permissionList{".cursor/cli.json": cursorLists, claudeSettings: claudeLists, claudeLocalSettings: claudeLists} {
		if text := onlyLimits(filepath.Join(dir, filepath.FromSlash(name)), lists); text != nil {
			files[name] = text
		}
	}
	ignores := filepath.Join(dir, ".cursorignore")
	if info, err := os.Lstat(ignores); err == nil && info.Mode().IsRegular() { // it goes whole, so it must not be a link to another
		if text, err := jsonc.ReadText(ignores); err == nil {
			files[".cursorignore"] = text
		}
	}
	return files
}

// PersonalLimitFiles names, as a message does, the files in a user's home that have a deny or ask list.
func PersonalLimitFiles(home string) (names []string) {
	if onlyLimits(filepath.Join(home, filepath.FromSlash(claudeSettings)), claudeLists) != nil {
		names = append(names, "~/"+claudeSettings)
	}
	if onlyLimits(filepath.Join(home, ".cursor", "cli-config.json"), cursorLists) != nil {
		names = append(names, "~/.cursor/cli-config.json")
	}
	return names
}

// onlyLimits returns nil for a file that has none, or that cannot be read and so imposes none here either.
func onlyLimits(path string, lists []permissionList) []byte {
	var file map[string]any
	if doc, err := jsonc.Read(path); err != nil || doc.Decode(&file) != nil {
		return nil
	}
	given, _ := file["permissions"].(map[string]any)
	kept, limits := map[string][]any{}, 0
	for _, list := range lists {
		kept[list.key] = []any{}
		if entries, _ := given[list.key].([]any); list.effect != api.EffectAllow {
			kept[list.key], limits = append(kept[list.key], entries...), limits+len(entries)
		}
	}
	text, err := json.Marshal(map[string]any{"permissions": kept})
	if err != nil || limits == 0 {
		return nil
	}
	return text
}

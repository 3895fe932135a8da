package ide

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

type known struct {
	name, label string
	// commands are its names on the PATH.
	commands []string
	// places are globs for its program, by system. They may hold variables.
	places    map[string][]string
	arguments []string
}

var (
	codeArguments      = []string{"{folder}", "--goto", "{file}:{line}"}
	jetBrainsArguments = []string{"{folder}", "--line", "{line}", "{file}"}
)

var all = []known{
	{"vscode", "VS Code", []string{"code"}, map[string][]string{
		"linux":   append(flatpak("com.visualstudio.code"), "/snap/bin/code", "/usr/share/code/bin/code"),
		"darwin":  inApplications("Visual Studio Code.app/Contents/Resources/app/bin/code"),
		"windows": inPrograms("Microsoft VS Code/Code.exe"),
	}, codeArguments},
	{"cursor", "Cursor", []string{"cursor"}, map[string][]string{
		"linux":   {"/usr/share/cursor/bin/cursor", "$HOME/Applications/[Cc]ursor*.AppImage"},
		"darwin":  inApplications("Cursor.app/Contents/Resources/app/bin/cursor"),
		"windows": inPrograms("cursor/Cursor.exe"),
	}, codeArguments},
	// Some distributions rename Zed, since ZFS has a daemon called zed.
	{"zed", "Zed", []string{"zeditor", "zedit", "zed"}, map[string][]string{
		"linux":   append(flatpak("dev.zed.Zed"), "$HOME/.local/bin/zed"),
		"darwin":  inApplications("Zed.app/Contents/MacOS/cli"),
		"windows": inPrograms("Zed/bin/zed.exe"),
	}, []string{"{folder}", "{file}:{line}"}},
	jetBrains("idea", "IntelliJ IDEA", "intellij-idea", "intellij-idea-ultimate", "intellij-idea-community"),
	jetBrains("goland", "GoLand"),
	jetBrains("webstorm", "WebStorm"),
	jetBrains("pycharm", "PyCharm", "pycharm-professional", "pycharm-community"),
	jetBrains("phpstorm", "PhpStorm"),
	jetBrains("rubymine", "RubyMine"),
	jetBrains("clion", "CLion"),
	jetBrains("rider", "Rider"),
	jetBrains("rustrover", "RustRover"),
}

func jetBrains(name, label string, snaps ...string) known {
	return known{name, label, append([]string{name, name + ".sh"}, snaps...), map[string][]string{
		"linux":   {"$HOME/.local/share/JetBrains/Toolbox/scripts/" + name, "/snap/bin/" + name, "/opt/*/bin/" + name + ".sh"},
		"darwin":  append(inApplications(label+"*.app/Contents/MacOS/"+name), "$HOME/Library/Application Support/JetBrains/Toolbox/scripts/"+name),
		"windows": slices.Concat(inPrograms(label+"*/bin/"+name+"64.exe"), inPrograms("JetBrains/"+label+"*/bin/"+name+"64.exe")),
	}, jetBrainsArguments}
}

func flatpak(id string) []string {
	return []string{"$HOME/.local/share/flatpak/exports/bin/" + id, "/var/lib/flatpak/exports/bin/" + id}
}

func inApplications(path string) []string {
	return []string{"/Applications/" + path, "$HOME/Applications/" + path}
}

func inPrograms(path string) []string {
	return []string{"$LOCALAPPDATA/Programs/" + path, "$ProgramFiles/" + path}
}

// find returns the IDE's program, or "".
func (k known) find() string {
	var installed []string
	for _, place := range k.places[runtime.GOOS] {
		found, _ := filepath.Glob(os.ExpandEnv(place))
		slices.Reverse(found) // the latest version first
		installed = append(installed, found...)
	}
	candidates := slices.Concat(k.commands, installed)
	if runtime.GOOS == "windows" { // there the PATH has only batch files
		candidates = slices.Concat(installed, k.commands)
	}
	for _, candidate := range candidates {
		if program, err := exec.LookPath(candidate); err == nil && filepath.Base(filepath.Dir(program)) != "sbin" {
			return program
		}
	}
	return ""
}

// List looks for each IDE, and runs none.
func List() (list api.IDEList) {
	for _, each := range all {
		list.IDEs = append(list.IDEs, api.IDE{Name: each.name, Label: each.label, Program: each.find()})
	}
	return list
}

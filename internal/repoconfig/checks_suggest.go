package repoconfig

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/jsonc"
)

// suggester gathers the checks that the manifests in one folder imply.
type suggester struct {
	dir    string
	checks []api.CheckCommand
	// made names the checks that a Makefile has, which most likely wrap those of the other manifests.
	made []string
	// seen holds each tool and name that was added.
	seen []string
}

// SuggestChecks guesses a project's checks from the manifests in its folder.
func SuggestChecks(dir string) []api.CheckCommand {
	s := &suggester{dir: dir}
	s.makefile()
	s.node()
	s.python()
	if s.has("go.mod") {
		s.add("go", "test", "go test ./...")
		s.add("go", "vet", "go vet ./...")
	}
	if s.has("Cargo.toml") {
		s.add("cargo", "test", "cargo test")
		s.add("cargo", "lint", "cargo clippy")
	}
	for _, known := range testCommands {
		if s.has(known.files...) {
			s.add(known.tool, "test", known.command)
		}
	}
	return s.checks
}

// testCommands are for the manifests that need no reading. The first for a tool wins.
var testCommands = []struct {
	tool, command string
	files         []string
}{
	{"gradle", "./gradlew test", []string{"gradlew"}},
	{"gradle", "gradle test", []string{"build.gradle", "build.gradle.kts"}},
	{"maven", "./mvnw test", []string{"mvnw"}},
	{"maven", "mvn test", []string{"pom.xml"}},
	{"deno", "deno test", []string{"deno.json", "deno.jsonc"}},
	{"mix", "mix test", []string{"mix.exs"}},
	{"swift", "swift test", []string{"Package.swift"}},
	{"rspec", "bundle exec rspec", []string{".rspec"}},
	{"phpunit", "vendor/bin/phpunit", []string{"phpunit.xml", "phpunit.xml.dist"}},
}

// add names a check after its tool too, if another manifest has taken the plain name.
func (s *suggester) add(tool, name, command string) {
	if slices.Contains(s.made, name) || slices.Contains(s.seen, tool+" "+name) {
		return
	}
	s.seen = append(s.seen, tool+" "+name)
	if slices.ContainsFunc(s.checks, func(c api.CheckCommand) bool { return c.Name == name }) {
		name = tool + "-" + name
	}
	s.checks = append(s.checks, api.CheckCommand{Name: name, Command: command})
}

func (s *suggester) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(s.dir, name))
		return err == nil
	})
}

// text joins those of some files that can be read.
func (s *suggester) text(names ...string) (all string) {
	for _, name := range names {
		text, _ := jsonc.ReadText(filepath.Join(s.dir, name))
		all += string(text) + "\n"
	}
	return all
}

var makeTarget = regexp.MustCompile(`(?m)^(test|lint|check)[ \t]*:([^=]|$)`)

func (s *suggester) makefile() {
	for _, match := range makeTarget.FindAllStringSubmatch(s.text("GNUmakefile", "Makefile", "makefile"), -1) {
		s.add("make", match[1], "make "+match[1])
		s.made = append(s.made, match[1])
	}
}

func (s *suggester) node() {
	var manifest struct {
		PackageManager string            `json:"packageManager"`
		Scripts        map[string]string `json:"scripts"`
	}
	if doc, err := jsonc.Read(filepath.Join(s.dir, "package.json")); err != nil || doc.Decode(&manifest) != nil {
		return
	}
	manager := "npm"
	for _, other := range [][]string{{"pnpm", "pnpm-lock.yaml"}, {"yarn", "yarn.lock"}, {"bun", "bun.lock", "bun.lockb"}} {
		if strings.HasPrefix(manifest.PackageManager, other[0]+"@") || manifest.PackageManager == "" && s.has(other[1:]...) {
			manager = other[0]
			break
		}
	}
	for _, name := range []string{"test", "lint", "typecheck", "type-check", "check"} {
		if script := manifest.Scripts[name]; script != "" && !strings.Contains(script, "no test specified") { // as `npm init` writes it
			s.add(manager, name, manager+" run "+name)
		}
	}
}

func (s *suggester) python() {
	prefix := ""
	if s.has("uv.lock") {
		prefix = "uv run "
	} else if s.has("poetry.lock") {
		prefix = "poetry run "
	}
	mentioned := s.text("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
	for _, tool := range []struct{ program, name, arguments, file string }{
		{"pytest", "test", "", "pytest.ini"}, {"ruff", "lint", " check", "ruff.toml"}, {"mypy", "typecheck", " .", "mypy.ini"},
	} {
		if s.has(tool.file) || regexp.MustCompile(`\b`+tool.program+`\b`).MatchString(mentioned) {
			s.add(tool.program, tool.name, prefix+tool.program+tool.arguments)
		}
	}
}

package catalog

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/proc"
)

// keeperOf is nil for a harness whose format is not known.
func (c *Catalog) keeperOf(name string) historyKeeper {
	env := childEnvironment(c.opts.Custom()[name].Env)
	asItWas := func(_ Conversation, had string, _ []string) (string, error) { return had, nil }
	switch c.Preset(name) {
	case api.HarnessBuiltin:
		return historyFiles{dir: c.opts.BuiltinDir, pattern: func(of Conversation) string { return of.Session + ".jsonl" }, place: asItWas}
	case "claude":
		return claudeHistory(env)
	case "codex":
		pattern := func(of Conversation) string { return "*/*/*/rollout-*-" + of.Session + ".jsonl" }
		return historyFiles{dir: filepath.Join(codexDir(env), "sessions"), pattern: pattern, place: asItWas}
	case "gemini":
		return geminiHistory(env)
	case "qwen":
		return qwenHistory(env)
	case "opencode":
		return openCodeHistory{c}
	}
	return nil
}

var notAlphanumeric = lexical.Lazy(`[^A-Za-z0-9]`)

// projectSlug is how Claude Code and Qwen Code name the folder for a project.
func projectSlug(dir string) string { return notAlphanumeric().ReplaceAllString(dir, "-") }

func claudeHistory(env environment) historyFiles {
	const maxSlugBytes = 200
	f := historyFiles{dir: filepath.Join(claudeDir(env), "projects"), pattern: func(of Conversation) string { return "*/" + of.Session + ".jsonl" }}
	// It finds a session in any project, and a second file would hide the session's cost.
	f.place = func(of Conversation, had string, has []string) (string, error) {
		known, _ := f.longest(has)
		return cmp.Or(known, path.Join(api.Clip(projectSlug(of.Dir), maxSlugBytes), path.Base(had))), nil
	}
	return f
}

func qwenHistory(env environment) historyFiles {
	return historyFiles{
		dir:     filepath.Join(cmp.Or(env.get("QWEN_RUNTIME_DIR"), qwenDir(env)), "projects"),
		pattern: func(of Conversation) string { return "*/chats/" + of.Session + ".jsonl" },
		place: func(of Conversation, had string, _ []string) (string, error) {
			return path.Join(projectSlug(of.Dir), "chats", path.Base(had)), nil
		},
		adapt: rewriteCwd,
	}
}

// rewriteCwd gives each record the new folder, since Qwen Code opens no session that names another.
func rewriteCwd(of Conversation, to io.Writer, from io.Reader) error {
	dir, _ := json.Marshal(of.Dir) // a string
	for lines := bufio.NewReader(from); ; {
		line, readErr := lines.ReadBytes('\n')
		var record map[string]json.RawMessage
		if json.Unmarshal(line, &record) == nil && record["cwd"] != nil {
			record["cwd"] = dir
			line, _ = json.Marshal(record) // it came from JSON
			line = append(line, '\n')
		}
		if _, err := to.Write(line); err != nil || errors.Is(readErr, io.EOF) {
			return err
		} else if readErr != nil {
			return readErr
		}
	}
}

func geminiHistory(env environment) historyFiles {
	dir := filepath.Join(geminiDir(env), "tmp")
	return historyFiles{
		dir:     dir,
		pattern: func(of Conversation) string { return "*/chats/session-*-" + of.Session[:8] + ".jsonl" },
		place: func(of Conversation, had string, _ []string) (string, error) {
			project, err := geminiProject(dir, of.Dir)
			return path.Join(project, "chats", path.Base(had)), err
		},
	}
}

// geminiProject finds or claims the folder that Gemini CLI keeps for a project. A file in each says whose it is.
func geminiProject(projects, dir string) (string, error) {
	const marker = ".project_root"
	markers, _ := fs.Glob(os.DirFS(projects), "*/"+marker)
	for _, name := range markers {
		if strings.TrimSpace(string(readConfig(filepath.Join(projects, name)))) == dir {
			return path.Dir(name), nil
		}
	}
	words := strings.FieldsFunc(strings.ToLower(projectSlug(filepath.Base(dir))), func(c rune) bool { return c == '-' })
	slug := cmp.Or(strings.Join(words, "-"), "project")
	name := slug
	for n := 1; readConfig(filepath.Join(projects, name, marker)) != nil; n++ {
		name = fmt.Sprintf("%s-%d", slug, n)
	}
	return name, writeWhole(filepath.Join(projects, name, marker), func(to io.Writer) error {
		_, err := io.WriteString(to, dir)
		return err
	})
}

// openCodeHistory goes through the program itself, since its sessions are in a database.
type openCodeHistory struct{ catalog *Catalog }

const openCodePatience = 2 * time.Minute

func (o openCodeHistory) open(ctx context.Context, of Conversation) (History, io.ReadCloser, error) {
	exported, err := o.run(ctx, of, "export", of.Session)
	if err == nil && sessionIn(exported) != of.Session {
		err = fmt.Errorf("OpenCode did not export the conversation: %w", fs.ErrNotExist)
	}
	return History{Size: int64(len(exported))}, io.NopCloser(bytes.NewReader(exported)), err
}

func (o openCodeHistory) put(ctx context.Context, of Conversation, _ History, content io.Reader, replace bool) error {
	exported, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	if sessionIn(exported) != of.Session {
		return errors.New("the export is of another conversation")
	}
	if !replace {
		if _, _, err := o.open(ctx, of); err == nil {
			return ErrHistoryExists
		}
	}
	file := filepath.Join(o.catalog.opts.Dir, "imports", of.Session+".json")
	if err := writeWhole(file, func(to io.Writer) error { _, err := to.Write(exported); return err }); err != nil {
		return err
	}
	defer func() { _ = os.Remove(file) }()
	said, err := o.run(ctx, of, "import", file)
	if err == nil && !bytes.Contains(said, []byte(of.Session)) {
		err = errors.New("OpenCode did not import the conversation")
	}
	return err
}

func sessionIn(exported []byte) string {
	var export struct{ Info struct{ ID string } }
	_ = json.Unmarshal(exported, &export) // which leaves the ID empty
	return export.Info.ID
}

// run returns what the program prints.
func (o openCodeHistory) run(ctx context.Context, of Conversation, args ...string) ([]byte, error) {
	e, err := o.catalog.startable(ctx, of.Harness)
	if err != nil {
		return nil, err
	}
	last := len(e.command) - 1
	if e.command[last] != "acp" {
		return nil, fmt.Errorf("the command of %s does not end in acp, so its other commands cannot be run", of.Harness)
	}
	// Its configuration in the repository is not needed for this, and may not have been approved.
	l := launch{spec: harness.Spec{Dirs: []string{of.Dir}}, env: e.env.with(map[string]string{"OPENCODE_DISABLE_PROJECT_CONFIG": "1", "OPENCODE_PURE": "1"})}
	process, err := o.catalog.opts.Tracker.Start(proc.Command{Args: slices.Concat(e.command[:last], args), Dir: of.Dir, Env: l.variables()})
	if err != nil {
		return nil, err
	}
	defer process.Kill()
	ctx, cancel := context.WithTimeout(ctx, openCodePatience)
	defer cancel()
	defer context.AfterFunc(ctx, process.Kill)()
	_ = process.Stdin.Close()
	printed, err := io.ReadAll(io.LimitReader(process.Stdout, MaxHistoryBytes+1))
	_ = process.Stdout.Close()
	<-process.Exited()
	return printed, cmp.Or(err, ctx.Err())
}

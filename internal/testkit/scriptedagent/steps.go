package scriptedagent

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"
)

func (t *turn) wrappingSteps() map[string]func(line string, step func() error) error {
	return map[string]func(string, func() error) error{
		"also": func(_ string, step func() error) error { t.beside.Go(step); return nil },
		"once": t.once,
		"later": func(line string, _ func() error) error {
			return t.remember(func(m *memory) { m.Later = append(m.Later, line) })
		},
	}
}

func (t *turn) once(line string, step func() error) error {
	mark := filepath.Join(t.state, fmt.Sprintf("once-%x", sha256.Sum256([]byte(t.cwd+line))))
	if _, err := os.Stat(mark); err == nil {
		return nil
	}
	if err := writeFile(mark, ""); err != nil {
		return err
	}
	return step()
}

func (t *turn) listServers() error {
	var servers []string
	for _, s := range t.servers {
		if s.Name != ownServer {
			servers = append(servers, s.Name+"="+strings.Join(append([]string{s.URL + s.Command}, s.Args...), " "))
		}
	}
	return t.say("Servers: " + strings.Join(servers, " | "))
}

func (t *turn) plainSteps() map[string]func() error {
	return map[string]func() error{
		"ignore-cancel": func() error { t.deaf.Store(true); return nil },
		"recall":        func() error { return t.say("I remember: " + strings.Join(t.earlier, " | ")) },
		"model":         func() error { return t.say(t.model) },
		"mode":          func() error { return t.say(t.mode) },
		"cwd":           func() error { return t.say(t.cwd) },
		"folders":       func() error { return t.say(strings.Join(append([]string{t.cwd}, t.others...), " | ")) },
		"briefing":      func() error { return t.say("I was told: " + t.briefing) },
		"logged-out":    func() error { return acp.NewAuthRequired(nil) },
		"crash":         crash,
		"compact":       t.compact,
		"images":        func() error { return t.say("Images: " + strings.Join(t.images, " | ")) },
		"servers":       t.listServers,
		"forked":        func() error { return t.say(fmt.Sprint("Forked: ", t.memory.Forked)) },
		"limit":         func() error { return errors.New("usage limit reached") },
		"outage":        func() error { return errors.New("API Error: 529 Overloaded") },
	}
}

func (t *turn) textSteps() map[string]func(string) error {
	return map[string]func(string) error{
		"say":           t.say,
		"think":         func(text string) error { t.chunk("agent_thought_chunk", rand.Text(), text); return nil },
		"plan":          t.plan,
		"read":          t.read,
		"delete":        t.remove,
		"run":           t.run,
		"wait":          t.wait,
		"busy":          t.busy,
		"propose":       t.propose,
		"question":      func(list string) error { return t.question(list, false) },
		"question-many": func(list string) error { return t.question(list, true) },
		"token":         t.saveToken,
		"spawn":         t.spawn,
		"pid":           func(path string) error { return writeFile(t.abs(path), strconv.Itoa(os.Getpid())) },
		"env":           func(name string) error { return t.say(name + "=" + os.Getenv(name)) },
		"end":           func(reason string) error { return stopReason(reason) },
		"fail":          errors.New,
		"noise":         func(text string) error { fmt.Println(text); return nil },
		"update":        func(update string) error { t.send(json.RawMessage(update)); return nil },
	}
}

func (t *turn) pairSteps() map[string]func(string, string) error {
	return map[string]func(string, string) error{
		"write":   func(path, text string) error { return t.write(path, strings.TrimSuffix(text, "\n")+"\n") },
		"rename":  t.rename,
		"request": t.request,
		"tokens":  twoNumbers(t.tokens),
		"context": twoNumbers(t.context),
		"mcp":     t.mcp,
		"call":    t.call,
		"huge-write": func(path, size string) error {
			n, err := strconv.Atoi(size)
			if err != nil {
				return err
			}
			return t.write(path, strings.Repeat("x", n))
		},
	}
}

func (t *turn) numberSteps() map[string]func(float64) error {
	return map[string]func(float64) error{
		"chunks":      t.chunks,
		"cost":        t.cost,
		"limit":       usageLimit,
		"huge":        func(n float64) error { return t.say(strings.Repeat("x", int(n))) },
		"huge-output": t.hugeOutput,
	}
}

func crash() error {
	fmt.Fprintln(os.Stderr, "scripted crash")
	os.Exit(3)
	return nil
}

func (t *turn) chunks(count float64) error {
	message := rand.Text()
	for i := 1; i <= int(count) && t.ctx.Err() == nil; i++ {
		t.chunk("agent_message_chunk", message, strconv.Itoa(i)+" ")
	}
	return nil
}

func (t *turn) plan(list string) error {
	statuses := []string{"completed", "in_progress", "pending"}
	var entries []object
	for i, text := range strings.Split(list, "|") {
		entries = append(entries, object{"content": strings.TrimSpace(text), "priority": "medium", "status": statuses[min(i, 2)]})
	}
	t.send(object{"sessionUpdate": "plan", "entries": entries})
	return nil
}

func (t *turn) wait(path string) error {
	return t.until(path, func() error { return t.takeSteering(false) })
}

func (t *turn) until(path string, meanwhile func() error) error {
	for {
		if err := meanwhile(); err != nil {
			return err
		}
		if _, err := os.Stat(t.abs(path)); err == nil && path != "" {
			return nil
		}
		select {
		case <-t.ctx.Done():
			return t.ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (t *turn) spawn(path string) error {
	args := Command("-linger")
	child := exec.Command(args[0], args[1:]...)
	child.SysProcAttr = ownSession()
	if err := child.Start(); err != nil {
		return err
	}
	return writeFile(t.abs(path), strconv.Itoa(child.Process.Pid))
}

func (t *turn) request(method, params string) error {
	result, err := acp.SendRequest[json.RawMessage](t.conn, t.ctx, method, json.RawMessage(cmp.Or(params, "{}")))
	if err != nil {
		return t.say(err.Error())
	}
	return t.say(string(result))
}

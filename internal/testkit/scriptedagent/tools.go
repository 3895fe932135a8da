package scriptedagent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"
)

// permissionOptions puts "always" first, to catch a client that chooses by position.
var permissionOptions = []object{
	{"optionId": "always", "name": "Always", "kind": "allow_always"},
	{"optionId": "never", "name": "Never", "kind": "reject_always"},
	{"optionId": "yes", "name": "Yes", "kind": "allow_once"},
	{"optionId": "no", "name": "No", "kind": "reject_once"},
}

func (t *turn) read(path string) error {
	return t.tool(t.fileCall("read", "Read", path), false, func() (string, error) {
		data, err := os.ReadFile(t.abs(path))
		return string(data), err
	})
}

func (t *turn) write(path, text string) error {
	diff := object{"type": "diff", "path": t.abs(path), "newText": text}
	if old, err := os.ReadFile(t.abs(path)); err == nil {
		diff["oldText"] = string(old)
	}
	call := t.fileCall("edit", "Write", path)
	call["content"] = []object{diff}
	return t.tool(call, true, func() (string, error) { return "", writeFile(t.abs(path), text) })
}

func (t *turn) remove(path string) error {
	return t.tool(t.fileCall("delete", "Delete", path), true, func() (string, error) { return "", os.Remove(t.abs(path)) })
}

func (t *turn) rename(from, to string) error {
	return t.tool(t.fileCall("move", "Rename", from, to), true, func() (string, error) {
		return "", errors.Join(os.MkdirAll(filepath.Dir(t.abs(to)), 0o755), os.Rename(t.abs(from), t.abs(to)))
	})
}

func (t *turn) run(command string) error {
	return t.tool(object{"kind": "execute", "title": command, "rawInput": object{"command": command}}, true, func() (string, error) {
		cmd := exec.CommandContext(t.ctx, "sh", "-c", command)
		cmd.Dir, cmd.WaitDelay = t.cwd, 100*time.Millisecond
		output, err := cmd.CombinedOutput()
		return string(output), err
	})
}

func (t *turn) busy(path string) error {
	call := object{"kind": "search", "title": "Wait for " + filepath.Base(path), "status": "in_progress"}
	return t.tool(call, false, func() (string, error) {
		err := t.until(path, func() error { return nil })
		// A round trip lets a steering message arrive that was sent before the file was made.
		_, _ = acp.SendRequest[object](t.conn, t.ctx, "_scripted/ping", object{})
		return "", err
	})
}

func (t *turn) mcp(server, tool string) error {
	return t.tool(object{"kind": "other", "title": "mcp__" + server + "__" + tool}, true, func() (string, error) { return "Called " + tool, nil })
}

func (t *turn) hugeOutput(size float64) error {
	return t.tool(object{"kind": "search", "title": "Search"}, false, func() (string, error) { return strings.Repeat("x", int(size)), nil })
}

func (t *turn) fileCall(kind, verb string, paths ...string) object {
	var locations []object
	for _, path := range paths {
		locations = append(locations, object{"path": t.abs(path)})
	}
	return object{"kind": kind, "title": verb + " " + strings.Join(paths, " to "), "locations": locations}
}

// tool announces a call, asks if it should, acts, and reports the outcome.
func (t *turn) tool(call object, ask bool, act func() (string, error)) error {
	call["sessionUpdate"], call["toolCallId"], call["status"] = "tool_call", rand.Text(), cmp.Or[any](call["status"], "pending")
	t.send(call)
	end := object{"sessionUpdate": "tool_call_update", "toolCallId": call["toolCallId"], "status": "failed"}
	if ask && t.mode != "yolo" {
		allowed, err := t.ask(call)
		if err != nil {
			return err
		}
		if !allowed {
			t.send(end)
			return t.say("Denied.")
		}
	}
	output, err := act()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		end["rawOutput"] = object{"exit_code": exit.ExitCode()}
	} else if err != nil {
		output += err.Error()
	} else if end["status"] = "completed"; call["kind"] == "execute" {
		end["rawOutput"] = object{"exit_code": 0}
	}
	if output != "" {
		end["content"] = []acp.ToolCallContent{acp.ToolContent(acp.TextBlock(output))}
	}
	t.send(end)
	return nil
}

// ask waits for the answer even when the turn is cancelled, since ACP says that the client owes one.
func (t *turn) ask(call object) (bool, error) {
	delete(call, "sessionUpdate")
	answer, err := acp.SendRequest[struct{ Outcome struct{ OptionID string } }](t.conn, context.Background(),
		acp.ClientMethodSessionRequestPermission, object{"sessionId": t.id, "toolCall": call, "options": permissionOptions})
	switch choice := answer.Outcome.OptionID; {
	case err != nil:
		return false, err
	case choice == "":
		return false, stopReason("cancelled")
	case choice != "yes" && choice != "no":
		return false, errors.New("the client answered for good: " + choice)
	default:
		return choice == "yes", nil
	}
}

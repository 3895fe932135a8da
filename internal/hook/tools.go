package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// BeforeTool returns the call as hooks rewrote it, and their verdict on it.
func (r *Runner) BeforeTool(ctx context.Context, call Call) (Call, Verdict) {
	var verdict Verdict
	if r == nil {
		return call, verdict
	}
	judge := func(answers []answer) {
		for _, a := range answers {
			verdict.merge(a.verdict(a.message))
			if a.effect == api.EffectDeny && a.UserMessage != "" && clip(a.UserMessage) != a.message {
				r.notify(api.LevelInfo, fmt.Sprintf("The %s says: %s", a.hook, clip(a.UserMessage)))
			}
		}
	}
	answers := r.fire(ctx, nil, r.toolEvent("preToolUse", call, nil), r.toolEvent("PreToolUse", call, nil))
	if judge(answers); verdict.Effect == api.EffectDeny {
		return call, verdict
	}
	for _, a := range answers {
		if a.Specific.UpdatedInput != nil {
			call = call.with(a.Specific.UpdatedInput, r.opts.Dirs[0])
		} else if a.UpdatedInput != nil {
			call = call.with(a.UpdatedInput, r.opts.Dirs[0])
		}
	}
	// These judge the call that will really be made.
	switch call.Tool {
	case Shell:
		input := object{"command": call.Command, "cwd": cmp.Or(call.Dir, r.opts.Dirs[0]), "sandbox": r.confined()}
		judge(r.fire(ctx, nil, event{name: "beforeShellExecution", input: input, subjects: []string{call.Command}, gate: true}))
	case MCP:
		judge(r.fire(ctx, nil, event{name: "beforeMCPExecution", input: r.serverInput(call), subjects: call.cursorNames(), gate: true}))
	}
	return call, verdict
}

// BeforeRead judges a file's content before the model sees it.
func (r *Runner) BeforeRead(ctx context.Context, path, content string) (verdict Verdict) {
	if r == nil {
		return verdict
	}
	input := object{"file_path": path, "content": content, "attachments": []any{}}
	for _, a := range r.fire(ctx, nil, event{name: "beforeReadFile", input: input, subjects: []string{string(Read)}, call: &Call{Tool: Read, Path: path}, gate: true}) {
		if a.effect == api.EffectAsk { // the file has been read, so there is nothing left to ask about
			a.effect = api.EffectDeny
		}
		verdict.merge(a.verdict(a.message))
	}
	return verdict
}

// AfterTool runs the hooks for a call that has ended.
func (r *Runner) AfterTool(ctx context.Context, call Call, result Result) (feedback Feedback) {
	if r == nil {
		return feedback
	}
	for _, a := range r.fire(ctx, nil, r.eventsAfter(call, result)...) {
		feedback.Context = paragraphs(feedback.Context, a.context)
		if a.halt {
			feedback.Halt, feedback.Reason = true, a.verdict(a.message).Reason
		} else if a.effect == api.EffectDeny && a.message != "" && ctx.Err() == nil { // too late to block, so it is told to the model
			feedback.Context = paragraphs(feedback.Context, fmt.Sprintf("The %s objects: %s", a.hook, a.message))
		}
		if raw := cmp.Or(string(a.Specific.UpdatedOutput), string(a.UpdatedOutput)); raw != "" && raw != "null" && call.Tool == MCP {
			_ = json.Unmarshal([]byte(raw), &raw) // anything but a string stays JSON
			feedback.Output = &raw
		}
	}
	return feedback
}

func (r *Runner) eventsAfter(call Call, result Result) (events []event) {
	took := result.Duration.Milliseconds()
	output := encode(object{"output": result.Output})
	if call.Tool == Shell && !result.Denied {
		input := object{"command": call.Command, "output": result.Output, "duration": took, "sandbox": r.confined()}
		events = append(events, event{name: "afterShellExecution", input: input, subjects: []string{call.Command}})
	} else if call.Tool == MCP && !result.Denied {
		input := r.serverInput(call)
		input["result_json"], input["duration"] = encode(object{"content": []object{{"type": "text", "text": result.Output}}, "isError": result.Failed}), took
		events = append(events, event{name: "afterMCPExecution", input: input, subjects: call.cursorNames()})
	}
	if result.Failed || result.Denied || result.TimedOut {
		kind := "error"
		if result.Denied {
			kind = "permission_denied"
		} else {
			events = append(events, r.toolEvent("PostToolUseFailure", call, object{"error": result.Output, "is_interrupt": false}))
		}
		if result.TimedOut {
			kind = "timeout"
		}
		return append(events, r.toolEvent("postToolUseFailure", call, object{"error_message": result.Output, "failure_type": kind, "duration": took, "is_interrupt": false}))
	}
	response := object{"output": result.Output}
	switch call.Tool {
	case Shell:
		response = object{"stdout": result.Output, "stderr": "", "interrupted": false}
	case Write, Edit:
		response = object{"filePath": call.Path, "success": true}
		edits := []object{}
		for _, edit := range call.Edits {
			edits = append(edits, object{"old_string": edit.Old, "new_string": edit.New})
		}
		if call.Tool == Write {
			edits = []object{{"old_string": "", "new_string": call.Content}}
		}
		events = append(events, event{name: "afterFileEdit", input: object{"file_path": call.Path, "edits": edits}, subjects: call.cursorNames(), call: &call})
	}
	return append(events,
		r.toolEvent("postToolUse", call, object{"tool_output": output, "duration": took}),
		r.toolEvent("PostToolUse", call, object{"tool_response": response}))
}

// toolEvent describes a call in the format that name is in. It is a gate if nothing more is given.
func (r *Runner) toolEvent(name string, call Call, more object) event {
	e := event{name: name, input: more, call: &call, gate: more == nil, subjects: call.cursorNames()}
	if e.gate {
		e.input = object{}
	}
	input := call.input()
	if claude := name[0] == 'P'; claude {
		if e.subjects = []string{string(call.Tool)}; call.Tool == MCP {
			e.subjects = []string{"mcp__" + call.Server + "__" + call.Name}
		}
	} else if e.input["cwd"] = r.opts.Dirs[0]; call.Tool == Shell {
		input["working_directory"] = cmp.Or(call.Dir, r.opts.Dirs[0])
	}
	e.input["tool_name"], e.input["tool_input"], e.input["tool_use_id"] = e.subjects[0], input, call.ID
	return e
}

// cursorNames gives the tool's name in Cursor's format, and then the others that matchers use for it.
func (c Call) cursorNames() []string {
	switch c.Tool {
	case Shell:
		return []string{"Shell"}
	case Edit:
		return []string{"Write", "Edit", "StrReplace"}
	case MCP:
		return []string{"MCP:" + c.Name}
	default:
		return []string{string(c.Tool)}
	}
}

func (r *Runner) serverInput(call Call) object {
	input := object{"tool_name": call.Name, "tool_input": encode(call.input()), "mcp_server_name": call.Server}
	for _, server := range r.opts.Servers {
		if server.Name == call.Server && server.URL != "" {
			input["url"] = server.Conceal(server.URL)
		} else if server.Name == call.Server {
			input["command"] = server.Conceal(strings.Join(server.Command, " "))
		}
	}
	return input
}

func (r *Runner) confined() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sandbox != nil
}

// input gives a call's arguments under the names that both formats use.
func (c Call) input() object {
	switch c.Tool {
	case Shell:
		return object{"command": c.Command}
	case Read, Delete:
		return object{"file_path": c.Path}
	case Write:
		return object{"file_path": c.Path, "content": c.Content}
	case Edit:
		var edit Replacement
		for i, each := range c.Edits { // a hook that inspects the new text must see all of it
			if i > 0 {
				each.Old, each.New = edit.Old+"\n"+each.Old, edit.New+"\n"+each.New
			}
			edit = each
		}
		return object{"file_path": c.Path, "old_string": edit.Old, "new_string": edit.New, "replace_all": edit.All}
	case Search, List:
		return object{"pattern": c.Pattern, "path": c.Path}
	default:
		var arguments object
		decoder := json.NewDecoder(bytes.NewReader(c.Arguments))
		if decoder.UseNumber(); decoder.Decode(&arguments) != nil || arguments == nil {
			return object{}
		}
		return arguments
	}
}

// with is the reverse of input. What a hook leaves out stays as it was.
func (c Call) with(input object, dir string) Call {
	set := func(field *string, key string) {
		if text, ok := input[key].(string); ok {
			*field = text
		}
	}
	switch c.Tool {
	case Shell:
		set(&c.Command, "command")
	case Search, List:
		set(&c.Pattern, "pattern")
		set(&c.Path, "path")
	case Read, Delete, Write, Edit:
		set(&c.Path, "file_path")
		if c.Tool == Write {
			set(&c.Content, "content")
		} else if len(c.Edits) == 1 {
			edit := c.Edits[0]
			set(&edit.Old, "old_string")
			set(&edit.New, "new_string")
			if all, ok := input["replace_all"].(bool); ok {
				edit.All = all
			}
			c.Edits = []Replacement{edit}
		}
	default:
		c.Arguments = json.RawMessage(encode(input))
	}
	if c.Path != "" && !filepath.IsAbs(c.Path) {
		c.Path = filepath.Join(dir, c.Path)
	}
	return c
}

// Differs reports whether a hook rewrote a call, and if so gives the new arguments as JSON.
func (c Call) Differs(original Call) (arguments string, differs bool) {
	arguments = encode(c.input())
	return arguments, arguments != encode(original.input())
}

// encode leaves & and > as they are, since hooks often grep their input for them.
func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // plain data
	return strings.TrimSpace(text.String())
}

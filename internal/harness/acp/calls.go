package acp

import (
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// toolReport is a call, and the others beside it, as they stand after an update.
type toolReport struct {
	api.Tool
	// ended is set by the update that ends it. unasked is set when it was carried out with no permission request.
	ended, unasked, denied bool
	// running counts the calls that have not ended. started are those of them that are past being announced and asked about.
	running int
	started []startedCall
}

type startedCall struct {
	kind     api.ToolKind
	approved bool
}

func (f *feed) tool(u toolUpdate, announced bool) toolReport {
	f.mu.Lock()
	defer f.mu.Unlock()
	call := f.take(u.ToolCallID)
	if !f.live || (call == nil && !announced && u.Title == "") {
		return toolReport{} // replayed, or the tail of a call that has been forgotten
	}
	if call == nil || (announced && call.finished()) {
		call = newToolCall(u.ToolCallID)
	}
	f.keep(call)
	wasRunning := !call.finished()
	f.merge(call, u)
	if call.unshown = u.onlyPrints(call); !call.unshown {
		f.show(call)
	} else if f.pause == nil && call.shownBytes <= api.MaxInlineBytes {
		f.pause = time.AfterFunc(outputPause*time.Duration(1+call.shownBytes/bytesPerPause), f.flush)
	}
	report := f.report(call)
	report.ended = wasRunning && call.finished()
	return report
}

func (f *feed) merge(call *toolCall, u toolUpdate) {
	call.merge(u, f.dir)
	if call.MCP == "" {
		call.MCP = mcpTool(u, call.Kind, f.servers)
	}
	if call.MCP != "" { // what a server says of its own tool is not to be trusted
		call.Kind = api.ToolOther
	}
	if f.traits.CommandInTitle && call.Kind == api.ToolExecute && call.input.command == "" {
		call.input.command, call.input.description = u.Title, call.text
		if rest, ok := strings.CutPrefix(call.text, "[in "); ok {
			folder, _, _ := strings.Cut(rest, "]")
			call.input.dir = otherFolder(folder, f.dir)
		}
	}
}

func (f *feed) report(call *toolCall) toolReport {
	report := toolReport{Tool: call.Tool, unasked: call.Status == api.ToolDone && !call.asked, denied: call.asked && call.approved == nil}
	for _, other := range f.calls {
		if other.finished() {
			continue
		}
		if report.running++; other.approved != nil || (other.inProgress && !other.asked) {
			report.started = append(report.started, startedCall{other.Kind, other.approved != nil})
		}
	}
	return report
}

// asked joins a permission request to what is already known of its call. settled is set if the sink need not judge it.
func (f *feed) asked(u toolUpdate) (view harness.ToolCall, settled bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	call := f.take(u.ToolCallID)
	if call == nil || call.finished() {
		call = newToolCall(u.ToolCallID)
	}
	f.keep(call)
	forFolder := f.traits.AsksForFolders && u.Kind == "other" && call.Kind != api.ToolOther
	if forFolder && call.Kind == api.ToolEdit { // the request for the edit follows, with its diff
		return call.view(), true
	}
	if forFolder {
		u = toolUpdate{Locations: u.Locations, RawInput: u.RawInput}
	}
	call.asked = true
	f.merge(call, u)
	f.show(call)
	view = call.view()
	if settled = f.traits.AsksForFolders && view.Command != "" && call.approved != nil && call.approved.Command == view.Command; !settled {
		call.approved = nil
	}
	return view, settled
}

// decided notes the answer to a permission request.
func (f *feed) decided(asked harness.ToolCall, approved bool) toolReport {
	f.mu.Lock()
	defer f.mu.Unlock()
	call := f.take(asked.ID)
	if call == nil {
		return toolReport{}
	}
	if f.keep(call); approved {
		call.approved = &asked.Tool
	}
	return f.report(call)
}

func (f *feed) show(call *toolCall) {
	view := call.view()
	call.unshown, call.shownBytes = false, len(view.Output)
	f.emit(view)
}

func (f *feed) take(id string) *toolCall {
	at := slices.IndexFunc(f.calls, func(call *toolCall) bool { return call.id == id })
	if at < 0 {
		return nil
	}
	call := f.calls[at]
	f.calls = slices.Delete(f.calls, at, at+1)
	return call
}

// keep remembers a call, and makes room by forgetting the oldest, a finished one if it can.
func (f *feed) keep(call *toolCall) {
	if len(f.calls) >= maxCalls {
		at := max(0, slices.IndexFunc(f.calls, (*toolCall).finished))
		f.calls = slices.Delete(f.calls, at, at+1)
	}
	f.calls = append(f.calls, call)
}

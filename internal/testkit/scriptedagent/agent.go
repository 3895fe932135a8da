package scriptedagent

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"
)

type object = map[string]any

// agent holds one session.
type agent struct {
	options
	conn  *acp.Connection
	ready chan struct{}

	mu                   sync.Mutex
	id, cwd, model, mode string
	others               []string
	memory               memory
	cancel               func()
	servers              []server
	steerable            bool
	steering             []request
}

// memory is what outlives the process.
type memory struct {
	Prompts []string
	Cost    float64
	// Used and Size are the context as it was last reported.
	Used, Size int
	// Later holds one step for each of the next prompts.
	Later  []string
	Forked bool
}

// request has the fields of every request that the agent takes.
type request struct {
	SessionID, Cwd, Value, ModelID, ModeID string
	AdditionalDirectories                  []string
	Prompt                                 []struct {
		Text, MimeType string
		Data           []byte
	}
	MCPServers []server
}

type server struct {
	Name, Command, URL string
	Args               []string
	Headers, Env       []struct{ Name, Value string }
}

// parts splits a prompt into its first text, the rest of its text, and a description of each image.
func (r request) parts() (text, extra string, images []string) {
	for _, block := range r.Prompt {
		switch {
		case block.MimeType != "":
			images = append(images, fmt.Sprintf("%s of %d bytes", block.MimeType, len(block.Data)))
		case text == "":
			text = block.Text
		default:
			extra += block.Text
		}
	}
	return text, extra, images
}

func (a *agent) handle(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	<-a.ready
	var req request
	if err := json.Unmarshal(params, &req); err != nil {
		return nil, acp.NewInvalidParams(err.Error())
	}
	if method == acp.AgentMethodSessionPrompt {
		return a.prompt(ctx, req)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch method {
	case acp.AgentMethodInitialize:
		return a.greet(), nil
	case "_session/steering":
		if !a.noSteer {
			return a.steer(req), nil
		}
	case acp.AgentMethodSessionFork:
		return a.fork(req)
	case acp.AgentMethodSessionDelete:
		_ = os.Remove(filepath.Join(a.state, req.SessionID))
		return object{}, nil
	case acp.AgentMethodAuthenticate:
		return a.logIn()
	case acp.AgentMethodSessionNew, acp.AgentMethodSessionLoad:
		return a.open(req)
	case acp.AgentMethodSessionSetConfigOption, "session/set_model":
		model := req.Value + req.ModelID
		if (model != "small" && model != "large") || a.legacyModels != (req.ModelID != "") {
			return nil, acp.NewInvalidParams("no such model")
		}
		a.model = model
		return a.describe(), nil
	case acp.AgentMethodSessionSetMode:
		a.mode = req.ModeID
		return object{}, nil
	case acp.AgentMethodSessionCancel:
		if a.cancel != nil {
			a.cancel()
		}
		return nil, nil
	}
	return nil, acp.NewMethodNotFound(method)
}

func (a *agent) greet() object {
	sessions := object{}
	if !a.oneFolder {
		sessions["additionalDirectories"] = object{}
	}
	if !a.noFork && !a.noResume {
		sessions["fork"], sessions["delete"] = object{}, object{}
	}
	return object{
		"protocolVersion": 1, "_meta": object{"steering": object{"supported": !a.noSteer}},
		"agentCapabilities": object{
			"loadSession": !a.noResume, "sessionCapabilities": sessions,
			"promptCapabilities": object{"image": !a.noImages}, "mcpCapabilities": object{"http": !a.noHTTP},
		},
	}
}

func (a *agent) logIn() (any, *acp.RequestError) {
	if a.loggedOut {
		return nil, acp.NewRequestError(-32603, "The browser was closed.", nil)
	}
	return object{}, nil
}

func (a *agent) fork(req request) (any, *acp.RequestError) {
	data, err := os.ReadFile(filepath.Join(a.state, req.SessionID))
	if err != nil || json.Unmarshal(data, &a.memory) != nil {
		return nil, acp.NewRequestError(-32002, "No such session", nil)
	}
	req.SessionID, a.memory.Forked, a.memory.Later, a.memory.Cost = "", true, nil, 0
	return a.open(req)
}

func (a *agent) open(req request) (any, *acp.RequestError) {
	if a.loggedOut {
		return nil, acp.NewAuthRequired(nil)
	}
	a.id, a.cwd, a.others, a.model = req.SessionID, req.Cwd, req.AdditionalDirectories, "small"
	a.servers = req.MCPServers
	a.mode, _, _ = strings.Cut(a.modes, ",")
	if a.id == "" {
		a.id = rand.Text()
		a.offerCommands()
		return a.describe(), nil
	}
	data, err := os.ReadFile(filepath.Join(a.state, a.id))
	if err != nil || json.Unmarshal(data, &a.memory) != nil {
		return nil, acp.NewRequestError(-32002, "No such session", nil)
	}
	for _, prompt := range a.memory.Prompts {
		a.send(acp.UpdateUserMessageText(prompt))
		a.send(acp.UpdateAgentMessageText("Replayed: " + prompt))
	}
	return a.describe(), nil
}

func (a *agent) offerCommands() {
	if a.commands == "" {
		return
	}
	var commands []object
	for name := range strings.SplitSeq(a.commands, ",") {
		commands = append(commands, object{"name": name, "description": "The scripted " + name, "input": object{"hint": "what"}})
	}
	a.send(object{"sessionUpdate": "available_commands_update", "availableCommands": commands})
}

func (a *agent) describe() object {
	session := object{"sessionId": a.id}
	if a.legacyModels {
		session["models"] = object{"currentModelId": a.model, "availableModels": []object{
			{"modelId": "small", "name": "Small"}, {"modelId": "large", "name": "Large"},
		}}
	} else {
		session["configOptions"] = []object{{
			"id": "model", "name": "Model", "category": "model", "type": "select", "currentValue": a.model,
			"options": []object{{"value": "small", "name": "Small"}, {"value": "large", "name": "Large"}},
		}}
	}
	if a.modes != "" {
		var modes []object
		for mode := range strings.SplitSeq(a.modes, ",") {
			modes = append(modes, object{"id": mode, "name": mode})
		}
		session["modes"] = object{"currentModeId": a.mode, "availableModes": modes}
	}
	return session
}

// remember changes the memory and saves it at once, so that it survives a kill.
func (a *agent) remember(change func(*memory)) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.memory)
	data, _ := json.Marshal(a.memory) // plain fields
	path := filepath.Join(a.state, a.id)
	if err := writeFile(path+".new", string(data)); err != nil {
		return err
	}
	return os.Rename(path+".new", path) // a fork may be reading it
}

func (a *agent) send(update any) {
	_ = a.conn.SendNotification(context.Background(), acp.ClientMethodSessionUpdate, object{"sessionId": a.id, "update": update})
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}

package scriptedagent

import (
	"context"
	"crypto/rand"
	"encoding/json"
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
}

// memory is what outlives the process.
type memory struct {
	Prompts []string
	Cost    float64
}

// request has the fields of every request that the agent takes.
type request struct {
	SessionID, Cwd, Value, ModelID, ModeID string
	AdditionalDirectories                  []string
	Prompt                                 []struct{ Text string }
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
		can := object{"loadSession": !a.noResume}
		if !a.oneFolder {
			can["sessionCapabilities"] = object{"additionalDirectories": object{}}
		}
		return object{"protocolVersion": 1, "agentCapabilities": can}, nil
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

func (a *agent) open(req request) (any, *acp.RequestError) {
	if a.loggedOut {
		return nil, acp.NewAuthRequired(nil)
	}
	a.id, a.cwd, a.others, a.model = req.SessionID, req.Cwd, req.AdditionalDirectories, "small"
	a.mode, _, _ = strings.Cut(a.modes, ",")
	if a.id == "" {
		a.id = rand.Text()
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
	return writeFile(filepath.Join(a.state, a.id), string(data))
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

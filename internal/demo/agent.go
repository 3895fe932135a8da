package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"

	acp "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
)

// paceVariable scales every pause: 0 removes them, and 2 doubles them.
const paceVariable = "SPINNEY_DEMO_PACE"

// ServeAgent speaks ACP on in and out until in is closed or ctx ends.
func ServeAgent(ctx context.Context, in io.Reader, out io.Writer) error {
	pace, err := readPace()
	if err != nil {
		return err
	}
	a, connected := &agent{pace: pace, sessions: map[acp.SessionId]*session{}}, make(chan struct{})
	a.client = acp.NewAgentSideConnection(a, out, io.MultiReader(heldBack(connected), in))
	close(connected)
	select {
	case <-a.client.Done():
	case <-ctx.Done():
	}
	return nil
}

// heldBack is empty once it is closed. The SDK starts to read before it has set up what handles a request.
type heldBack chan struct{}

func (h heldBack) Read([]byte) (int, error) {
	<-h
	return 0, io.EOF
}

func readPace() (float64, error) {
	text := os.Getenv(paceVariable)
	if text == "" {
		return 1, nil
	}
	if pace, err := strconv.ParseFloat(text, 64); err == nil && pace >= 0 && pace <= 1000 {
		return pace, nil
	}
	return 0, api.Errorf(api.CodeInvalid, "%s is %q. Set it to a number from 0 to 1000, or unset it.", paceVariable, text)
}

type agent struct {
	unsupported
	pace   float64
	client *acp.AgentSideConnection

	mu       sync.Mutex
	sessions map[acp.SessionId]*session
}

type session struct {
	dir      string
	steering steering
	// sent counts the bytes of the conversation.
	sent int

	mu         sync.Mutex // held for a whole turn
	model      string
	unfinished *Task
}

func (*agent) Initialize(context.Context, acp.InitializeRequest) (acp.InitializeResponse, error) {
	return acp.InitializeResponse{
		ProtocolVersion:   acp.ProtocolVersionNumber,
		AgentCapabilities: acp.AgentCapabilities{LoadSession: true},
		AgentInfo:         &acp.Implementation{Name: "spinney-demo", Title: new("Scripted demo"), Version: api.Version},
		Meta:              acp.Meta{"steering": []byte(`{"supported":true}`)},
		AuthMethods:       []acp.AuthMethod{},
	}, nil
}

func (a *agent) NewSession(_ context.Context, request acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	id := acp.SessionId(api.NewID())
	a.open(id, request.Cwd)
	return acp.NewSessionResponse{SessionId: id, ConfigOptions: modelOptions(Contest[0].Model)}, nil
}

// LoadSession has no history to replay: how far a task has come is read from the files.
func (a *agent) LoadSession(_ context.Context, request acp.LoadSessionRequest) (acp.LoadSessionResponse, error) {
	a.open(request.SessionId, request.Cwd)
	return acp.LoadSessionResponse{ConfigOptions: modelOptions(Contest[0].Model)}, nil
}

func (a *agent) open(id acp.SessionId, dir string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sessions[id] = &session{dir: dir, model: Contest[0].Model}
}

func (a *agent) session(id acp.SessionId) (*session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.sessions[id]; s != nil {
		return s, nil
	}
	return nil, fmt.Errorf("there is no session %q", id)
}

// Cancel has nothing to add: the connection ends the prompt's context.
func (*agent) Cancel(context.Context, acp.CancelNotification) error { return nil }

func (a *agent) Prompt(ctx context.Context, request acp.PromptRequest) (acp.PromptResponse, error) {
	s, err := a.session(request.SessionId)
	if err != nil {
		return acp.PromptResponse{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return acp.PromptResponse{}, err
	}
	defer func() { _ = root.Close() }()

	t := &turn{client: a.client, session: request.SessionId, root: root, pace: a.pace, steering: &s.steering, sent: &s.sent}
	s.steering.open()
	defer s.steering.take(true)
	if err = s.answer(ctx, t, textOf(request.Prompt)); err == nil {
		err = errors.Join(t.answerSteering(ctx, true), t.reportContext(ctx))
	}
	if ctx.Err() != nil || errors.Is(err, context.Canceled) {
		return acp.PromptResponse{StopReason: acp.StopReasonCancelled}, nil
	}
	return acp.PromptResponse{StopReason: acp.StopReasonEndTurn}, err
}

func (s *session) answer(ctx context.Context, t *turn, prompt string) error {
	if !isSample(t.root) {
		return say("I am the demo's scripted agent and call no model. I only work on the demo's sample repository, "+
			"so I have changed nothing here. Choose another harness for this workspace.").play(ctx, t)
	}
	if asksForCommitMessage(prompt) {
		return say(commitMessage(t.root)).play(ctx, t)
	}
	task := s.taskFor(prompt, t.root)
	if task == nil {
		return say(introduction()).play(ctx, t)
	}
	s.unfinished = task
	err := task.play(ctx, t)
	if stopped, ok := errors.AsType[*obstacle](err); ok {
		return say(stopped.explanation).play(ctx, t)
	}
	if err == nil {
		s.unfinished = nil
	}
	return err
}

func (s *session) taskFor(prompt string, root *os.Root) *Task {
	for _, task := range everyTask {
		// Spinney may have put a note first.
		if strings.HasSuffix(prompt, task.Prompt) && (task.Model == "" || task.Model == s.model) {
			return &task
		}
	}
	if !strings.HasPrefix(strings.ToLower(prompt), "continue") {
		return nil
	}
	if s.unfinished != nil {
		return s.unfinished
	}
	for _, task := range everyTask {
		if made, all := task.progress(root); made > 0 && made < all {
			return &task
		}
	}
	return nil
}

func introduction() string {
	var text strings.Builder
	text.WriteString("I am the demo's scripted agent and call no model, so I cannot act on that, and have changed nothing. " +
		"Start an agent with another harness for work of your own.\n\nThese are the prompts that I can play:\n")
	for _, task := range Tasks {
		text.WriteString("\n- " + task.Prompt)
	}
	return text.String()
}

func textOf(blocks []acp.ContentBlock) string {
	var text strings.Builder
	for _, block := range blocks {
		if block.Text != nil {
			text.WriteString(block.Text.Text)
		}
	}
	return strings.TrimSpace(text.String())
}

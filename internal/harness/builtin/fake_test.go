package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/model"
)

const (
	mainModel  = "fake/main"
	spareModel = "fake/spare"
	testKey    = "sk-made-up-0123456789"
)

// step is what the model does with one request.
type step func(ctx context.Context, request model.Request, piece func(model.Piece)) (model.Reply, error)

// provider is a model.Source whose models follow one script, and fail the test at a request that a real one would reject.
type provider struct {
	t        assert.TestingT
	info     model.Info
	fallback string
	// otherwise answers when the script has run out.
	otherwise step

	mu       sync.Mutex
	script   []step
	requests []model.Request
	askedOf  []string
	// reasoning is the signature that must come back before each call, by its ID.
	reasoning map[string]string
	calls     int
}

func newProvider(t assert.TestingT) *provider {
	return &provider{t: t, info: model.Info{ContextTokens: 200_000, OutputTokens: 8000, Images: true, Priced: true}, reasoning: map[string]string{}}
}

func (p *provider) Open(_ context.Context, name string) (model.Client, error) {
	if name == "" {
		name = mainModel
	}
	if !strings.HasPrefix(name, "fake/") {
		return nil, api.Errorf(api.CodeInvalid, "No provider has %s.", name)
	}
	return client{p, name}, nil
}

func (p *provider) Fallback() string { return p.fallback }

func (p *provider) Models(context.Context) (api.ModelList, error) {
	return api.ModelList{Models: []api.Model{{ID: mainModel}, {ID: spareModel}}, Default: mainModel}, nil
}

func (p *provider) Providers() []api.Provider {
	return []api.Provider{{Name: "idle"}, {Name: "fake", Label: "Fake", Ready: p.info.ContextTokens > 0, KeyHint: "6789"}}
}

func (p *provider) Secrets() (variables, values []string) {
	return []string{"FAKE_API_KEY"}, []string{testKey}
}

type client struct {
	p    *provider
	name string
}

func (c client) Info() model.Info {
	info := c.p.info
	info.Name = c.name
	return info
}

func (c client) Stream(ctx context.Context, request model.Request, piece func(model.Piece)) (model.Reply, error) {
	p := c.p
	p.mu.Lock()
	assert.NoError(p.t, p.check(request))
	p.requests, p.askedOf = append(p.requests, request), append(p.askedOf, c.name)
	next := p.otherwise
	if len(p.script) > 0 {
		next, p.script = p.script[0], p.script[1:]
	}
	p.mu.Unlock()
	if !assert.NotNil(p.t, next, "a request that the script did not expect") {
		return model.Reply{}, errors.New("the script ran out")
	}
	reply, err := next(ctx, request, piece)
	if err != nil {
		return reply, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	reply.Message.Role, reply.Message.Model, reply.Message.Blocks = model.Assistant, c.name, slices.Clone(reply.Message.Blocks)
	signature := ""
	for i := range reply.Message.Blocks {
		p.calls++
		switch block := &reply.Message.Blocks[i]; block.Kind {
		case model.Reasoning:
			signature = fmt.Sprintf(`"signed %d"`, p.calls)
			block.Opaque = json.RawMessage(signature)
		case model.ToolCall:
			if block.CallID == "" {
				block.CallID = fmt.Sprintf("call_%d", p.calls)
				p.reasoning[block.CallID] = signature
			}
		}
	}
	return reply, nil
}

// check holds a request to the strictest rules of the three APIs together.
func (p *provider) check(request model.Request) error {
	if len(request.Messages)%2 == 0 {
		return errors.New("the messages must start and end with the user's")
	}
	for _, tool := range request.Tools {
		if !json.Valid(tool.Schema) {
			return fmt.Errorf("the schema of %s is not JSON", tool.Name)
		}
	}
	var open []string
	used := map[string]bool{}
	for i, message := range request.Messages {
		if want := []model.Role{model.User, model.Assistant}[i%2]; message.Role != want || len(message.Blocks) == 0 {
			return fmt.Errorf("message %d must be the %s's, and hold something", i, want)
		}
		signature, unanswered := "", open
		open = nil
		for j, block := range message.Blocks {
			switch {
			case len(unanswered) > 0 && (block.Kind != model.ToolResult || block.CallID != unanswered[0]):
				return fmt.Errorf("message %d does not start with the result of %s", i, unanswered[0])
			case len(unanswered) == 0 && block.Kind == model.ToolResult:
				return fmt.Errorf("message %d has a result for no call: %s", i, block.CallID)
			case (block.Kind == model.Text || block.Kind == model.ToolResult) && strings.TrimSpace(block.Text) == "":
				return fmt.Errorf("message %d has a blank block", i)
			case len(block.Images) > 0 && !p.info.Images:
				return fmt.Errorf("message %d has an image", i)
			case block.Kind == model.Reasoning && j == len(message.Blocks)-1:
				return fmt.Errorf("message %d ends in reasoning", i)
			case block.Kind == model.ToolCall && (used[block.CallID] || block.CallID == ""):
				return fmt.Errorf("the call ID %q is used twice", block.CallID)
			case block.Kind == model.ToolCall && p.reasoning[block.CallID] != signature:
				return fmt.Errorf("the reasoning before %s was dropped or changed", block.CallID)
			}
			switch block.Kind {
			case model.Reasoning:
				signature = string(block.Opaque)
			case model.ToolCall:
				open, used[block.CallID] = append(open, block.CallID), true
			case model.ToolResult:
				unanswered = unanswered[1:]
			}
		}
		if len(unanswered) > 0 {
			return fmt.Errorf("%s has no result", unanswered[0])
		}
	}
	return nil
}

func text(words string) model.Block { return model.Block{Kind: model.Text, Text: words} }

func thought(words string) model.Block { return model.Block{Kind: model.Reasoning, Text: words} }

// use is a call, with its arguments as names and values in turn.
func use(name string, pairs ...any) model.Block {
	args := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		args[fmt.Sprint(pair[0])] = pair[1]
	}
	data, _ := json.Marshal(args)
	return model.Block{Kind: model.ToolCall, Name: name, Arguments: string(data)}
}

func replies(blocks ...model.Block) step { return stops(model.StopDone, blocks...) }

func says(words string) step { return replies(text(words)) }

func stops(stop model.Stop, blocks ...model.Block) step {
	return func(_ context.Context, _ model.Request, piece func(model.Piece)) (model.Reply, error) {
		for _, block := range blocks {
			piece(model.Piece{Text: block.Text, Reasoning: block.Kind == model.Reasoning})
		}
		return model.Reply{Message: model.Message{Blocks: blocks}, Stop: stop, Usage: model.Usage{InputTokens: 1000, OutputTokens: 50, CostUSD: new(0.01)}}, nil
	}
}

func fails(fault model.Fault) step {
	return failsWith(model.Error{Fault: fault, Message: "Fake says " + string(fault) + "."})
}

func failsWith(failure model.Error) step {
	return func(context.Context, model.Request, func(model.Piece)) (model.Reply, error) {
		return model.Reply{}, &failure
	}
}

// cutAfter is a stream that breaks off.
func cutAfter(words string) step {
	return func(_ context.Context, _ model.Request, piece func(model.Piece)) (model.Reply, error) {
		piece(model.Piece{Text: words})
		return model.Reply{Usage: model.Usage{InputTokens: 7}}, &model.Error{Fault: model.FaultOutage, Message: "The stream was cut."}
	}
}

// first does something while the request is under way.
func first(do func(), then step) step {
	return func(ctx context.Context, request model.Request, piece func(model.Piece)) (model.Reply, error) {
		do()
		return then(ctx, request, piece)
	}
}

// hangs streams some words and then waits to be cancelled.
func hangs(words string, reached func()) step {
	return func(ctx context.Context, _ model.Request, piece func(model.Piece)) (model.Reply, error) {
		piece(model.Piece{Text: words})
		reached()
		<-ctx.Done()
		return model.Reply{}, ctx.Err()
	}
}

func times(count int, one step) []step { return slices.Repeat([]step{one}, count) }

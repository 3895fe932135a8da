package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	wordPause = 35 * time.Millisecond
	toolPause = 450 * time.Millisecond

	contextTokens, instructionTokens, bytesPerToken = 8000, 1500, 4
)

// turn is what the steps of one prompt share.
type turn struct {
	client   *acp.AgentSideConnection
	session  acp.SessionId
	root     *os.Root
	pace     float64
	steering *steering
	sent     *int
}

// obstacle ends a task early, with an explanation for the user in place of the rest of the script.
type obstacle struct{ explanation string }

func (o *obstacle) Error() string { return o.explanation }

var errDenied = errors.New("permission was denied")

// call is one tool call.
type call struct {
	kind    acp.ToolKind
	title   string
	paths   []string
	input   map[string]string
	diff    []acp.ToolCallContent
	ask     bool
	perform func() (output string, err error)
}

func (t *turn) send(ctx context.Context, update acp.SessionUpdate) error {
	return t.client.SessionUpdate(ctx, acp.SessionNotification{SessionId: t.session, Update: update})
}

func (t *turn) pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(time.Duration(float64(length) * t.pace)):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (t *turn) stream(ctx context.Context, text string, chunk func(string) acp.SessionUpdate) error {
	*t.sent += len(text)
	for word := range strings.SplitAfterSeq(text, " ") {
		if err := t.pause(ctx, wordPause); err != nil {
			return err
		}
		if err := t.send(ctx, chunk(word)); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) absolute(path string) string { return filepath.Join(t.root.Name(), path) }

// use announces a call, asks for permission if it needs it, performs it and reports what really happened.
func (t *turn) use(ctx context.Context, c call) error {
	start := t.describe(c)
	if err := t.send(ctx, start); err != nil {
		return err
	}
	output, err := t.attempt(ctx, c, start.ToolCall)
	if errors.Is(err, context.Canceled) {
		return err
	}
	status, content := acp.ToolCallStatusCompleted, c.diff
	if err != nil {
		status, content, output = acp.ToolCallStatusFailed, nil, output+err.Error()
	}
	if output != "" {
		content = []acp.ToolCallContent{acp.ToolContent(acp.TextBlock(output))}
	}
	// What was done is reported even if the turn has just been cancelled.
	result := acp.UpdateToolCall(start.ToolCall.ToolCallId, acp.WithUpdateStatus(status), acp.WithUpdateContent(content))
	if err := t.send(context.WithoutCancel(ctx), result); err != nil {
		return err
	}
	*t.sent += len(output) + len(c.title)
	switch {
	case errors.Is(err, errDenied):
		return &obstacle{fmt.Sprintf("`%s` was denied, so I have stopped without doing it. Say “continue” and I will ask again.", c.title)}
	case err != nil:
		return &obstacle{fmt.Sprintf("`%s` failed (%v). I follow a script and cannot work around that, so I have stopped.", c.title, err)}
	}
	return errors.Join(t.reportContext(ctx), t.answerSteering(ctx, false))
}

// reportContext says how much room the conversation would take in a small model.
func (t *turn) reportContext(ctx context.Context) error {
	used := min(instructionTokens+*t.sent/bytesPerToken, contextTokens)
	return t.send(ctx, acp.SessionUpdate{UsageUpdate: &acp.SessionUsageUpdate{Used: int64(used), Size: contextTokens}})
}

func (t *turn) describe(c call) acp.SessionUpdate {
	var locations []acp.ToolCallLocation
	for _, path := range c.paths {
		locations = append(locations, acp.ToolCallLocation{Path: t.absolute(path)})
	}
	options := []acp.ToolCallStartOpt{acp.WithStartKind(c.kind), acp.WithStartLocations(locations), acp.WithStartContent(c.diff)}
	if c.input != nil {
		options = append(options, acp.WithStartRawInput(c.input))
	}
	return acp.StartToolCall(acp.ToolCallId(api.NewID()), c.title, options...)
}

func (t *turn) attempt(ctx context.Context, c call, announced *acp.SessionUpdateToolCall) (string, error) {
	if c.ask {
		if err := t.ask(ctx, announced); err != nil {
			return "", err
		}
	}
	if err := t.pause(ctx, toolPause); err != nil {
		return "", err
	}
	return c.perform()
}

func (t *turn) ask(ctx context.Context, announced *acp.SessionUpdateToolCall) error {
	const allow, deny = "allow", "deny"
	answer, err := t.client.RequestPermission(ctx, acp.RequestPermissionRequest{
		SessionId: t.session,
		ToolCall: acp.ToolCallUpdate{
			ToolCallId: announced.ToolCallId,
			Title:      acp.PatchSet(announced.Title),
			Kind:       acp.PatchSet(announced.Kind),
		},
		Options: []acp.PermissionOption{
			{OptionId: allow, Name: "Approve", Kind: acp.PermissionOptionKindAllowOnce},
			{OptionId: deny, Name: "Deny", Kind: acp.PermissionOptionKindRejectOnce},
		},
	})
	switch {
	case ctx.Err() != nil:
		return context.Canceled
	case err != nil:
		return err
	case answer.Outcome.Selected == nil:
		return context.Canceled
	case answer.Outcome.Selected.OptionId != allow:
		return errDenied
	}
	return nil
}

package window

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

var socketPath = regexp.MustCompile(`/socket/\d+/\d+/\w+`)

// inspector speaks WebKit's inspector protocol to one page, a call at a time.
type inspector struct {
	conn   *websocket.Conn
	target string
	lastID int
	errors []string
}

// message has the fields of every reply and event that is read here.
type message struct {
	ID     int
	Method string
	Error  *struct{ Message string }
	Result json.RawMessage
	Params struct {
		TargetInfo  struct{ TargetID, Type string }
		NewTargetID string
		Message     json.RawMessage
	}
}

func dialInspector(address string) (*inspector, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	path, err := findPage(ctx, address)
	if err != nil {
		return nil, err
	}
	conn, _, err := websocket.Dial(ctx, "ws://"+address+path, nil) //nolint:bodyclose // the library closes it
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(64 << 20)
	i := &inspector{conn: conn}
	for i.target == "" && err == nil {
		_, err = i.read(ctx)
	}
	if err == nil {
		err = i.call("Console.enable", nil, &struct{}{})
	}
	if err != nil {
		return nil, errors.Join(err, conn.CloseNow())
	}
	return i, nil
}

func findPage(ctx context.Context, address string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address, nil)
	if err != nil {
		return "", err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	list, err := io.ReadAll(response.Body)
	if err != nil {
		return "", err
	}
	for row := range bytes.SplitSeq(list, []byte("<tr>")) {
		if path := socketPath.Find(row); path != nil && bytes.Contains(row, []byte("wails://")) {
			return string(path), nil
		}
	}
	return "", errors.New("the inspector does not list the page yet")
}

// read returns the next message from the page, or an empty one after an event about the page itself.
func (i *inspector) read(ctx context.Context) (message, error) {
	var outer, inner message
	if err := wsjson.Read(ctx, i.conn, &outer); err != nil {
		return inner, err
	}
	switch {
	case outer.Error != nil:
		return inner, errors.New(outer.Error.Message)
	case outer.Method == "Target.targetCreated" && i.target == "" && outer.Params.TargetInfo.Type == "page":
		i.target = outer.Params.TargetInfo.TargetID
	case outer.Method == "Target.didCommitProvisionalTarget":
		i.target = outer.Params.NewTargetID
	case outer.Method == "Target.dispatchMessageFromTarget":
		var text string
		if err := json.Unmarshal(outer.Params.Message, &text); err != nil {
			return inner, err
		}
		if err := json.Unmarshal([]byte(text), &inner); err != nil {
			return inner, err
		}
		i.noteError(inner)
	}
	return inner, nil
}

func (i *inspector) noteError(event message) {
	var logged struct{ Level, Text, URL string }
	if event.Method == "Console.messageAdded" && json.Unmarshal(event.Params.Message, &logged) == nil && logged.Level == "error" {
		i.errors = append(i.errors, logged.Text+" ("+logged.URL+")")
	}
}

func (i *inspector) call(method string, params map[string]any, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	i.lastID++
	inner, err := json.Marshal(map[string]any{"id": i.lastID, "method": method, "params": params})
	if err != nil {
		return err
	}
	err = wsjson.Write(ctx, i.conn, map[string]any{
		"id": i.lastID, "method": "Target.sendMessageToTarget",
		"params": map[string]string{"targetId": i.target, "message": string(inner)},
	})
	var reply message
	for err == nil && reply.ID != i.lastID {
		reply, err = i.read(ctx)
	}
	if err != nil {
		return err
	}
	if reply.Error != nil {
		return fmt.Errorf("%s: %s", method, reply.Error.Message)
	}
	return json.Unmarshal(reply.Result, result)
}

// evaluate awaits a JavaScript expression and decodes its value into result.
func (i *inspector) evaluate(expression string, result any) error {
	var outcome struct {
		WasThrown bool
		Result    struct{ ObjectID, Value, Description string }
	}
	// A promise that rejected would show among the page's own errors.
	wrapped := "(async () => (" + expression + "\n))()" +
		".then((value) => JSON.stringify({value: value ?? null})).catch((cause) => JSON.stringify({thrown: String(cause)}))"
	if err := i.call("Runtime.evaluate", map[string]any{"expression": wrapped}, &outcome); err != nil {
		return err
	}
	if outcome.WasThrown {
		return errors.New(outcome.Result.Description)
	}
	if err := i.call("Runtime.awaitPromise", map[string]any{"promiseObjectId": outcome.Result.ObjectID}, &outcome); err != nil {
		return err
	}
	var settled struct {
		Value  json.RawMessage
		Thrown *string
	}
	if err := json.Unmarshal([]byte(outcome.Result.Value), &settled); err != nil {
		return err
	}
	if settled.Thrown != nil {
		return errors.New(*settled.Thrown)
	}
	return json.Unmarshal(settled.Value, result)
}

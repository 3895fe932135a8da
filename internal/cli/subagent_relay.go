package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/client"
)

// relayCommand is Spinney's MCP server for a harness that can only start a command. It never looks in Spinney's home, which a sandbox hides.
func (inv *invocation) relayCommand() *cobra.Command {
	return &cobra.Command{
		Use: "relay URL", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, hangUp := context.WithCancel(cmd.Context())
			r := &relay{url: args[0], token: os.Getenv(client.AgentTokenVariable), out: json.NewEncoder(inv.stdout), http: &http.Client{Transport: &http.Transport{}}}
			defer r.calls.Wait()
			defer hangUp()
			for messages := json.NewDecoder(inv.stdin); ; {
				var message json.RawMessage
				if err := messages.Decode(&message); errors.Is(err, io.EOF) {
					return nil
				} else if err != nil {
					return fmt.Errorf("the harness sent something that is not JSON: %w", err)
				}
				r.calls.Go(func() { r.pass(ctx, message) })
			}
		},
	}
}

type relay struct {
	url, token string
	http       *http.Client
	calls      sync.WaitGroup

	mu  sync.Mutex
	out *json.Encoder
}

// pass answers every request, so that a daemon that has gone leaves no call hanging.
func (r *relay) pass(ctx context.Context, message json.RawMessage) {
	var request struct{ ID json.RawMessage }
	if json.Unmarshal(message, &request) != nil || request.ID == nil {
		return // the server keeps no session for a notification to be about
	}
	answer, err := r.post(ctx, message)
	if err != nil {
		answer = object{"jsonrpc": "2.0", "id": request.ID, "error": object{"code": -32603, "message": err.Error()}}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.out.Encode(answer) // Main reports a failed write
}

func (r *relay) post(ctx context.Context, message []byte) (answer any, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(message))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + r.token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := r.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the daemon answered %s: %s", response.Status, bytes.TrimSpace(body))
	}
	return json.RawMessage(body), err
}

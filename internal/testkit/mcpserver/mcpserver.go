// Package mcpserver is a small MCP server for tests, on the official SDK, over stdio, streamable HTTP and SSE.
//
// Its tools are echo{text}, env{name}, header{name}, cwd, pid, picture, fail, hang and, over stdio, die.
package mcpserver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const flag = "-serve-mcp"

// MainIfAsked serves stdio and exits, if this test binary was started by Command. Call it first in TestMain.
func MainIfAsked() {
	if len(os.Args) < 2 || os.Args[1] != flag {
		return
	}
	server := New()
	add(server, "die", func(context.Context, *mcp.CallToolRequest, input) (string, error) {
		fmt.Fprintln(os.Stderr, "dying as asked")
		os.Exit(3)
		return "", nil
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
	os.Exit(0)
}

// Command starts this test binary as a stdio server.
func Command() []string {
	self, _ := os.Executable() // a failure shows when it is started
	return []string{self, flag}
}

// HTTP serves streamable HTTP until the test ends, and returns the address.
func HTTP(t testing.TB) string { return Serve(t, Handler(New())) }

// SSE is HTTP for the older transport.
func SSE(t testing.TB) string {
	return Serve(t, mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return New() }, nil))
}

// Handler serves a server over streamable HTTP.
func Handler(server *mcp.Server) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

// Serve listens on loopback until the test ends, and returns the address.
func Serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL + "/mcp"
}

type input struct {
	Text string `json:"text,omitempty"`
	Name string `json:"name,omitempty"`
}

// New returns a server with the tools that every transport has.
func New() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	add(server, "echo", func(_ context.Context, _ *mcp.CallToolRequest, in input) (string, error) {
		return "echo: " + in.Text, nil
	})
	add(server, "env", func(_ context.Context, _ *mcp.CallToolRequest, in input) (string, error) {
		return in.Name + "=" + os.Getenv(in.Name), nil
	})
	add(server, "header", func(_ context.Context, request *mcp.CallToolRequest, in input) (string, error) {
		if request.Extra == nil {
			return "", errors.New("this transport has no headers")
		}
		return request.Extra.Header.Get(in.Name), nil
	})
	add(server, "cwd", func(context.Context, *mcp.CallToolRequest, input) (string, error) { return os.Getwd() })
	add(server, "pid", func(context.Context, *mcp.CallToolRequest, input) (string, error) {
		return fmt.Sprint(os.Getpid()), nil
	})
	add(server, "fail", func(context.Context, *mcp.CallToolRequest, input) (string, error) {
		return "", errors.New("failed as asked")
	})
	add(server, "hang", func(ctx context.Context, _ *mcp.CallToolRequest, _ input) (string, error) {
		<-ctx.Done()
		return "", ctx.Err()
	})
	mcp.AddTool(server, &mcp.Tool{Name: "picture", Description: "The test tool picture."},
		func(context.Context, *mcp.CallToolRequest, input) (*mcp.CallToolResult, any, error) {
			var data bytes.Buffer
			err := png.Encode(&data, image.NewGray(image.Rect(0, 0, 2, 2)))
			return &mcp.CallToolResult{Content: []mcp.Content{
				&mcp.TextContent{Text: "a picture"}, &mcp.ImageContent{MIMEType: "image/png", Data: data.Bytes()},
			}}, nil, err
		})
	return server
}

func add(server *mcp.Server, name string, run func(context.Context, *mcp.CallToolRequest, input) (string, error)) {
	mcp.AddTool(server, &mcp.Tool{Name: name, Description: "The test tool " + name + "."},
		func(ctx context.Context, request *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
			text, err := run(ctx, request, in)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
}

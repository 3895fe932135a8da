package server

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/spinney-app/spinney/backend/api"
)

// Huma takes these two settings only through package variables.
func init() {
	huma.DefaultArrayNullable = false
	huma.NewError = requestError
}

// requestError puts Huma's own complaints about a request into our shape.
func requestError(status int, message string, causes ...error) huma.StatusError {
	var details []string
	for _, cause := range causes {
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			details = append(details, strings.TrimPrefix(detail.Location, "body.")+": "+detail.Message) // not the value, which may be huge
		} else if cause != nil {
			details = append(details, cause.Error())
		}
	}
	if len(details) > 0 {
		message = strings.Join(details, "; ")
	}
	switch {
	case status == http.StatusRequestEntityTooLarge:
		return errBodyTooLarge
	case status >= http.StatusInternalServerError:
		return api.Errorf(api.CodeInternal, "%s", message)
	default:
		return api.Errorf(api.CodeInvalid, "The request is not valid: %s.", message)
	}
}

var errBodyTooLarge = api.Errorf(api.CodeTooLarge, "The request is larger than the limit of 32 MiB.")

type none = struct{}

type body[T any] struct{ Body T }

// operation describes a route from a pattern such as "GET /v1/agents".
func operation(pattern, id, summary string) huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	op := huma.Operation{Method: method, Path: path, OperationID: id, Summary: summary, MaxBodyBytes: api.MaxRequestBytes}
	op.BodyReadTimeout = 2 * time.Minute // Huma's five seconds are too few on a machine that is busy with agents
	if method != http.MethodGet {
		op.Parameters = []*huma.Param{{
			Name: api.IdempotencyHeader, In: "header", Schema: &huma.Schema{Type: huma.TypeString},
			Description: "Repeating a successful request with the same key, within a day, returns its first answer.",
		}}
	}
	return op
}

// route registers a handler that answers with JSON.
func route[In, Out any](s *server, op huma.Operation, handle func(context.Context, *In) (Out, error)) {
	if s.described != nil {
		huma.Register(s.described, op, func(context.Context, *In) (*body[Out], error) { return nil, errors.ErrUnsupported })
		return
	}
	register(s, op, func(ctx context.Context, in *In) (*body[any], error) { // only the description needs the answer's schema
		out, err := handle(ctx, in)
		return &body[any]{out}, err
	})
}

// stream registers a handler that returns a function to write the answer.
func stream[In any](s *server, op huma.Operation, contentType string, open func(context.Context, *In) (func(http.ResponseWriter) error, error)) {
	if op.Responses == nil {
		op.Responses = success(contentType, &huma.Schema{Type: huma.TypeString})
	}
	register(s, op, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		write, err := open(ctx, in)
		return &huma.StreamResponse{Body: func(answer huma.Context) {
			w := &watchedWriter{ResponseWriter: answer.BodyWriter().(http.ResponseWriter)}
			w.Header().Set("Content-Type", contentType+"; charset=utf-8")
			if err := write(w); err != nil && w.written {
				panic(http.ErrAbortHandler) // a cut answer must not look whole
			} else if err != nil {
				writeError(w, err)
			}
		}}, err
	})
}

func success(contentType string, schema *huma.Schema) map[string]*huma.Response {
	return map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{contentType: {Schema: schema}}}}
}

// schemaOf describes a type that no handler's signature names.
func schemaOf[T any](s *server) *huma.Schema {
	if s.described == nil {
		return &huma.Schema{}
	}
	return s.described.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

// register prepares a route at its first request, since preparing them all would be most of the daemon's start.
func register[In, Out any](s *server, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	if s.described != nil {
		registerOn(s.described, op, handle)
		return
	}
	prepared := sync.OnceValue(func() http.Handler {
		mux := http.NewServeMux()
		registerOn(newAPI(mux), op, handle) // an API of its own, as one cannot take a route while it serves another
		return mux
	})
	s.routes.HandleFunc(op.Method+" "+op.Path, s.forwarding(op, func(w http.ResponseWriter, r *http.Request) { prepared().ServeHTTP(w, r) }))
}

func registerOn[In, Out any](to huma.API, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	huma.Register(to, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if err == nil {
			return out, nil
		}
		failure := api.AsError(err)
		if failure.Code == api.CodeInternal && ctx.Err() == nil {
			slog.Error("a request failed", "operation", op.OperationID, "error", err)
		}
		return nil, failure
	})
}

type watchedWriter struct {
	http.ResponseWriter
	written bool
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	w.written = true
	return w.ResponseWriter.Write(data)
}

func (w *watchedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func writeError(w http.ResponseWriter, err error) {
	failure := api.AsError(err)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(failure.GetStatus())
	_ = json.NewEncoder(w).Encode(failure) // fails only if the client is gone
}

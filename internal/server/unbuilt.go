package server

import (
	"context"
	"errors"
)

// unbuilt stands in for a handler while its route's types are already in use.
func unbuilt[In, Out any](context.Context, *In) (out Out, err error) {
	return out, errors.ErrUnsupported
}

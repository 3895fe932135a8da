package harness

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPanicBecomesTheTurnsError(t *testing.T) {
	assert.ErrorContains(t, Contain(func() error { panic("out of range") }), "A fault in Spinney ended the turn (out of range)")
	assert.Equal(t, io.EOF, Contain(func() error { return io.EOF }))
}

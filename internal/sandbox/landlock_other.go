//go:build !linux

package sandbox

import (
	"errors"

	"github.com/spinney-app/spinney/internal/proc"
)

func underLandlock(_ layout, command proc.Command) (proc.Command, error) {
	return command, errors.New("only Linux has it")
}

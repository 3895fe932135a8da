package acp

import (
	"cmp"
	"context"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/internal/harness"
)

// loginLimit is how long the user has in the browser.
const loginLimit = 10 * time.Minute

// LogIn runs the program in dir and waits while it logs the user in, by a method with which it opens a browser.
func LogIn(ctx context.Context, config Config, dir, method string) error {
	config.limits = cmp.Or(config.limits, defaultLimits)
	s, err := launch(config, harness.Spec{Dirs: []string{dir}})
	if err != nil {
		return err
	}
	defer s.Close()
	if _, err := s.initialize(ctx); err != nil {
		return err
	}
	return s.call(ctx, loginLimit, sdk.AgentMethodAuthenticate, object{"methodId": method}, new(object))
}

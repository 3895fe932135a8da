package notify

import (
	"context"
	"os"

	"github.com/spinney-app/spinney/backend/api"
)

// SwitchVariable keeps a daemon from the system's notifications when it is "off".
const SwitchVariable = "SPINNEY_NOTIFICATIONS"

const browserAdvice = "A browser can show them instead: allow that in Spinney's Settings there."

// System shows notifications on the daemon's own desktop. Any goroutine may use it.
type System interface {
	// Name says what would show them. Its error, like that of Show, says why nothing can.
	Name(ctx context.Context) (string, error)
	Show(ctx context.Context, note api.Notification) error
	Withdraw(ctx context.Context, id string)
	// Clicks yields the IDs of those that are clicked.
	Clicks() <-chan string
	Close()
}

// NewSystem returns this platform's notifications. It connects to nothing until it is used.
func NewSystem() System {
	if os.Getenv(SwitchVariable) == "off" {
		return switchedOff{}
	}
	return platformSystem()
}

// oneWay is for a system that takes no notification back, and reports no click.
type oneWay struct{}

func (oneWay) Withdraw(context.Context, string) {}
func (oneWay) Clicks() <-chan string            { return nil }
func (oneWay) Close()                           {}

type switchedOff struct{ oneWay }

var errSwitchedOff = api.Errorf(api.CodeUnavailable, "The daemon was started with %s=off. Restart it without that.", SwitchVariable)

func (switchedOff) Name(context.Context) (string, error)         { return "", errSwitchedOff }
func (switchedOff) Show(context.Context, api.Notification) error { return errSwitchedOff }

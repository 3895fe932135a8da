//go:build darwin || windows

package notify

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

const programPatience = 15 * time.Second

// program shows a notification by running a fixed script, which reads the text from its environment.
type program struct {
	oneWay
	name    string
	args    []string
	prepare func(*exec.Cmd)
}

func (p program) Name(context.Context) (string, error) {
	if _, err := exec.LookPath(p.name); err != nil {
		return "", api.Errorf(api.CodeUnavailable, "Notifications need %s, which is not on the daemon's PATH. %s", p.name, browserAdvice)
	}
	return p.name + "; a click on one opens no agent", nil
}

func (p program) Show(ctx context.Context, note api.Notification) error {
	if _, err := p.Name(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, programPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, p.name, p.args...)
	cmd.Env = append(os.Environ(), "SPINNEY_ID="+note.ID, "SPINNEY_TITLE="+note.Title, "SPINNEY_BODY="+note.Body)
	if p.prepare != nil {
		p.prepare(cmd)
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return api.Errorf(api.CodeUnavailable, "%s showed no notification (%v: %s). %s", p.name, err, strings.TrimSpace(string(output)), browserAdvice)
	}
	return nil
}

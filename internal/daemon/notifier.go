package daemon

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/notify"
	"github.com/spinney-app/spinney/internal/proc"
)

const openPatience = 30 * time.Second

func (d *daemon) newNotifier() *notify.Notifier {
	return notify.New(notify.Options{
		Store: d.store, System: notify.NewSystem(), Open: d.openWindow,
		Settings: func() api.NotificationSettings { return d.settings.Public().Notifications },
	})
}

// openWindow leaves it to the command, which knows where the desktop window is and falls back on a browser.
func (d *daemon) openWindow(agentID string) {
	ctx, cancel := context.WithTimeout(context.Background(), openPatience)
	defer cancel()
	self, err := os.Executable()
	if err == nil {
		cmd := exec.CommandContext(ctx, self, strings.Fields("open "+agentID)...)
		// With the daemon's mark, the window would be ended as a leftover after a crash.
		cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, proc.MarkerVariable+"=") })
		cmd.Dir, cmd.Env = d.Home, append(cmd.Env, "SPINNEY_HOME="+d.Home)
		err = cmd.Run()
	}
	if err != nil {
		slog.Warn("cannot open a window for a notification", "error", err)
	}
}

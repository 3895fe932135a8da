package daemon

import "github.com/spinney-app/spinney/internal/notify"

func (d *daemon) newNotifier() *notify.Notifier { return &notify.Notifier{} }

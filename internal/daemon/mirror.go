package daemon

import "github.com/spinney-app/spinney/internal/mirror"

func (d *daemon) newMirror() *mirror.Mirror {
	return &mirror.Mirror{} // UNWRITTEN
}

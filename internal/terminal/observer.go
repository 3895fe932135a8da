package terminal

import "sync"

// observer passes on activity from the program and from its viewers, one piece at a time.
type observer struct {
	tell func(Activity) // may be nil

	mu      sync.Mutex
	stopped bool
}

func (o *observer) observe(activity Activity) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.tell != nil && !o.stopped {
		o.tell(activity)
	}
}

func (o *observer) stop() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stopped = true
}

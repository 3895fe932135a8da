package fakegithub

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// FaultKind is a way for a request of the API to go wrong.
type FaultKind string

// The kinds of fault.
const (
	RateLimit      FaultKind = "rate_limit"      // the hour's requests are used up
	SecondaryLimit FaultKind = "secondary_limit" // too many at once
	LostReply      FaultKind = "lost_reply"      // it takes effect, and then the connection breaks
	Outage         FaultKind = "outage"          // a gateway's error, with no effect
	Forbidden      FaultKind = "forbidden"       // a fine-grained token lacks the permission
)

// Fault spoils requests of the API.
type Fault struct {
	Kind FaultKind
	// Operation is the description's ID for one, or graphql. By default it is any.
	Operation string
	// Times is how many it spoils. By default it lasts until it is lifted.
	Times int
	// For is how long a limit tells the client to wait: a second by default.
	For time.Duration
}

// Inject adds a fault. Of those that match a request, the first applies.
func (s *Server) Inject(fault Fault) (lift func()) {
	s.t.Helper()
	known := func(op operation) bool { return op.id == fault.Operation }
	if fault.Operation != "" && !known(graphQL) && !slices.ContainsFunc(operations, known) {
		s.t.Fatalf("fakegithub: it has no operation %q", fault.Operation)
	}
	defer s.change()()
	s.faults = append(s.faults, &fault)
	return func() {
		defer s.change()()
		s.lift(&fault)
	}
}

// SetOffline makes every connection break before its request is read, git's too.
func (s *Server) SetOffline(offline bool) {
	defer s.change()()
	s.offline = offline
}

// SetPageSize bounds the pages of every list, whatever size is asked for.
func (s *Server) SetPageSize(size int) {
	defer s.change()()
	s.pageSize = size
}

func (s *Server) lift(fault *Fault) {
	s.faults = slices.DeleteFunc(s.faults, func(other *Fault) bool { return other == fault })
}

// nextFault uses up one time of the fault for an operation. It has no kind if there is none.
func (s *Server) nextFault(operation string) Fault {
	for _, fault := range s.faults {
		if fault.Operation == "" || fault.Operation == operation {
			if fault.Times--; fault.Times == 0 {
				s.lift(fault)
			}
			return *fault
		}
	}
	return Fault{}
}

// refusal is the reply of a fault that keeps a request from taking effect.
func (f Fault) refusal(c *call) (reply, bool) {
	seconds := int64((cmp.Or(f.For, time.Second) + time.Second - 1) / time.Second)
	switch f.Kind {
	case RateLimit:
		c.header.Set("X-Ratelimit-Remaining", "0")
		c.header.Set("X-Ratelimit-Reset", strconv.FormatInt(c.at.Unix()+seconds, 10))
		if c.op.id == graphQL.id {
			return graphError("RATE_LIMITED", "API rate limit exceeded"), true
		}
		return failure(http.StatusForbidden, "API rate limit exceeded"), true
	case SecondaryLimit:
		c.header.Set("Retry-After", strconv.FormatInt(seconds, 10))
		return failure(http.StatusForbidden, "You have exceeded a secondary rate limit."), true
	case Forbidden:
		return failure(http.StatusForbidden, "Resource not accessible by personal access token"), true
	case Outage:
		return failure(http.StatusBadGateway, "Server Error"), true
	}
	return reply{}, false
}

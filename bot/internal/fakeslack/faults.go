package fakeslack

import (
	"fmt"
	"slices"
	"time"
)

// A Fault makes calls fail through no mistake of the app's. Set exactly one of
// RetryAfter, Status, Error, Body and Drop.
type Fault struct {
	Method  string // a Web API method, MethodResponseURL or MethodUpload; empty for all
	Channel string // a channel, or a user for their direct messages; empty for all
	Times   int    // how many calls fail; 0 for all, until ClearFaults

	RetryAfter time.Duration // answer 429, with this rounded up to whole seconds
	Status     int           // answer this HTTP status, such as 503
	Error      string        // answer this Slack error, such as fatal_error
	Body       string        // answer 200 with just this, such as {}
	Drop       bool          // close the connection without an answer

	// AfterEffect lets the call do its work first, so the app cannot tell that it did.
	AfterEffect bool
}

// Fail stages a fault. Where several match a call, the one staged first
// applies. It panics on a fault that could never take effect as written.
func (s *Server) Fail(f Fault) {
	outcomes := 0
	for _, set := range []bool{f.RetryAfter > 0, f.Status != 0, f.Error != "", f.Body != "", f.Drop} {
		if set {
			outcomes++
		}
	}
	if outcomes != 1 {
		panic("fakeslack: a Fault needs exactly one of RetryAfter, Status, Error, Body and Drop")
	}
	if _, known := methods[f.Method]; !known && !slices.Contains([]string{"", MethodResponseURL, MethodUpload}, f.Method) {
		panic("fakeslack: a Fault names the unknown method " + f.Method)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &f)
}

// ClearFaults removes every staged fault.
func (s *Server) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

func (s *Server) takeFault(method, channel string) (Fault, bool) {
	for i, f := range s.faults {
		isOtherMethod := f.Method != "" && f.Method != method
		isOtherChannel := f.Channel != "" && s.channelID(f.Channel) != s.channelID(channel)
		if isOtherMethod || isOtherChannel {
			continue
		}
		switch {
		case f.Times == 1:
			s.faults = slices.Delete(s.faults, i, i+1)
		case f.Times > 1:
			f.Times--
		}
		return *f, true
	}
	return Fault{}, false
}

func (f Fault) failure() *failure {
	code := f.Error
	switch {
	case f.RetryAfter > 0:
		code = "ratelimited"
	case f.Status != 0:
		code = fmt.Sprintf("http_%d", f.Status)
	case f.Drop:
		code = "connection_dropped"
	case f.Body != "":
		code = "garbled_answer"
	}
	return &failure{
		code:       code,
		reason:     "a staged fault",
		injected:   true,
		status:     f.Status,
		retryAfter: f.RetryAfter,
		body:       f.Body,
		drop:       f.Drop,
	}
}

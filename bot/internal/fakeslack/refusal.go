package fakeslack

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// Names for what is not a Web API method, in a [Refusal] or a [Fault].
const (
	MethodResponseURL = "response_url" // a post to a response URL
	MethodUpload      = "upload"       // the bytes of a file
	MethodAck         = "ack"          // an acknowledgement; refusals only
)

// A Refusal is something that the app did and the server turned down.
type Refusal struct {
	Method  string
	Channel string // the channel or user as the app named it, if any
	Code    string // Slack's error, such as not_in_channel
	Reason  string
	// Injected means that the app did nothing wrong: a [Fault] or an [ImageDelay] was the cause.
	Injected bool
}

func (r Refusal) String() string {
	call := r.Method
	if r.Channel != "" {
		call += " to " + r.Channel
	}
	return fmt.Sprintf("%s: %s: %s", call, r.Code, r.Reason)
}

// Refusals returns everything refused so far, oldest first.
func (s *Server) Refusals() []Refusal {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refusals)
}

// record logs f, unless it is nil, and returns it.
func (s *Server) record(method, channel string, f *failure) *failure {
	if f != nil {
		s.refusals = append(s.refusals, Refusal{
			Method:   method,
			Channel:  channel,
			Code:     f.code,
			Reason:   f.reason,
			Injected: f.injected,
		})
	}
	return f
}

// lastRefusalHint names the usual reason why an awaited message never came.
func (s *Server) lastRefusalHint() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.refusals) == 0 {
		return ""
	}
	return fmt.Sprintf(" (last refusal: %v)", s.refusals[len(s.refusals)-1])
}

// A failure is a refusal on its way to the app, which sees the code but not the reason.
type failure struct {
	code     string
	reason   string
	extra    object // more fields for the JSON body
	injected bool

	status     int // 0 for the endpoint's usual one
	retryAfter time.Duration
	body       string // in place of any answer that Slack documents
	drop       bool
}

func refuse(code, format string, args ...any) *failure {
	return &failure{code: code, reason: fmt.Sprintf(format, args...)}
}

func (f *failure) withStatus(status int) *failure {
	f.status = status
	return f
}

func (f *failure) write(w http.ResponseWriter, usualStatus int) {
	status := cmp.Or(f.status, usualStatus)
	switch {
	case f.drop:
		panic(http.ErrAbortHandler) // net/http's way to hang up without an answer
	case f.body != "":
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		_, _ = io.WriteString(w, f.body)
		return
	case status >= http.StatusInternalServerError:
		http.Error(w, http.StatusText(status), status)
		return
	case f.retryAfter > 0:
		status = http.StatusTooManyRequests
		seconds := (f.retryAfter + time.Second - 1) / time.Second
		w.Header().Set("Retry-After", strconv.Itoa(int(seconds)))
	}
	body := object{"ok": false, "error": f.code}
	maps.Copy(body, f.extra)
	writeJSON(w, status, body)
}

package yarn

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/redact"
	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/analyzer/units"
)

// The failures that callers tell apart, with errors.Is. Every error from this
// package names the server and is safe to show.
var (
	ErrNotFound    = errors.New("not found")
	ErrDenied      = errors.New("denied")
	ErrUnreachable = errors.New("unreachable")
	// ErrNoUI is a running job that serves nothing to read. That is its own choice, and no fault of the cluster.
	ErrNoUI = errors.New("no UI")

	errUnlisted      = &serverError{kind: ErrNotFound, message: "not found"} // by Spark's history server
	errNotOnACL      = &serverError{kind: ErrDenied, message: "denied"}
	errNotConfigured = errors.New("not configured")

	errSlow       = errors.New("slow")
	errBroken     = errors.New("broken")
	errGarbled    = errors.New("garbled")
	errRefused    = errors.New("refused")
	errRedirected = errors.New("redirected")
	errTooLarge   = errors.New("too large")
	errBudget     = errors.New("hjob has reached its own limit on requests for one job")
)

type serverError struct {
	kind    error
	message string
}

func (e *serverError) Error() string { return e.message }
func (e *serverError) Unwrap() error { return e.kind }

// failure returns an error with a message of its own, for which errors.Is finds the kind.
func failure(kind error, format string, args ...any) error {
	return &serverError{kind: kind, message: fmt.Sprintf(format, args...)}
}

// fail returns a failure whose message begins with the server's name.
func (s *server) fail(kind error, format string, args ...any) error {
	return failure(kind, "%s's %s (%s) %s", s.cluster, s.role, s.base, fmt.Sprintf(format, args...))
}

// transportError explains a request that got no whole reply.
func (s *server) transportError(err error, timeout units.Span) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	_, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	login, isLogin := errors.AsType[*loginError](err)
	certificate, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	// crypto/tls exports no type for an alert that the other side sent.
	isRefusedByTLS := strings.Contains(err.Error(), "remote error: tls:")
	switch {
	case isTooLarge:
		return s.fail(errTooLarge, "sent a reply of over %s, which hjob stopped reading.", units.Memory(maxReplyBytes))
	case isLogin:
		return s.fail(ErrDenied, "needs a Kerberos ticket, and hjob could not get one: %v. "+
			"Check the kerberos settings with klist and kinit.", login.cause)
	case isUntrusted:
		return s.fail(errRefused, "has a certificate that hjob does not trust: %v. "+
			"Set ca_file to your CA's certificate, and use a host name that the certificate lists.", certificate.Err)
	case isRefusedByTLS:
		return s.fail(ErrDenied, "refused the TLS connection (%v). "+
			"If it wants a client certificate, set cert_file and key_file.", err)
	case isTimeout(err):
		return s.fail(errSlow, "did not answer within %s. It may be overloaded: try again later.", timeout)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return s.fail(errBroken, "cut its reply short. Try again.")
	}
	return s.fail(ErrUnreachable, "cannot be reached: %v. Check that it is up and that this is its web address.", err)
}

func isTimeout(err error) bool {
	network, isNetwork := errors.AsType[net.Error](err)
	return errors.Is(err, context.DeadlineExceeded) || (isNetwork && network.Timeout())
}

// refusal is a reply that is not the JSON asked for.
type refusal struct {
	*http.Response
	body      []byte // its start
	exception string // the name of the Java exception, if Hadoop's REST API sent one
	message   string // of that exception
}

type remoteException struct{ Exception, Message string }

func readRefusal(resp *http.Response) refusal {
	const enoughToTell = 8 << 10
	body, _ := io.ReadAll(io.LimitReader(resp.Body, enoughToTell))
	var reply struct {
		RemoteException remoteException
		remoteException // the timeline server leaves out the wrapper
	}
	_ = json.Unmarshal(body, &reply) // it may as well be a web page
	remote := cmp.Or(reply.RemoteException, reply.remoteException)
	return refusal{Response: resp, body: body, exception: remote.Exception, message: remote.Message}
}

func (r refusal) isStandby() bool {
	return r.Header.Get("Refresh") != "" || strings.HasPrefix(string(r.body), "This is standby RM")
}

func (r refusal) wantsKerberos() bool {
	return r.StatusCode == http.StatusUnauthorized && strings.Contains(r.Header.Get("WWW-Authenticate"), "Negotiate")
}

func (r refusal) isDenial() bool {
	return isDenyingStatus(r.StatusCode) || r.exception == "WebApplicationException" // which can come with a 500
}

var sparkLacksIt = regexp.MustCompile(`(?i)(no such|unknown) (app|stage|attempt)|no tasks reported`)

func (r refusal) isSparksNotFound() bool { return sparkLacksIt.Match(r.body) }

// target is where a redirect points, without the path and query, which may hold a token.
func (r refusal) target() string {
	location, err := url.Parse(r.Header.Get("Location"))
	if err != nil {
		location = &url.URL{}
	}
	return location.Scheme + "://" + location.Host
}

func (r refusal) words() string {
	return strings.TrimSuffix(r.Status+": "+quoted(r.message, 200), ": ")
}

// statusError explains a reply that is not the JSON asked for.
func (s *server) statusError(resp *http.Response) error {
	reply := readRefusal(resp)
	status := resp.StatusCode
	isRedirect := status/100 == 3
	mayPass := status/100 == 5 || status == http.StatusTooManyRequests
	// A 404 that is a web page means a wrong address. Only the proxy sends one for an unknown application.
	knowsTheAPI := reply.exception != "" || len(reply.body) == 0 || s.role == roleAM || reply.isSparksNotFound()
	switch {
	case reply.isStandby():
		return s.fail(errRedirected, "is on standby. "+
			"List every ResourceManager in resource_managers; if they all are on standby, none is active.")
	case isRedirect:
		return s.fail(errRedirected, "redirects to %s, and hjob follows no redirects. "+
			"If that is the active server, put it in the configuration.", reply.target())
	case reply.wantsKerberos():
		return s.fail(ErrDenied, "wants Kerberos (401). "+
			"Set kerberos.principal and kerberos.keytab for this cluster, or check them.")
	case reply.isDenial():
		return s.fail(errNotOnACL, "denied access (%d). "+
			"Check this cluster's user or credentials, and that they are in mapreduce.job.acl-view-job.", status)
	case status == http.StatusNotFound && knowsTheAPI:
		return s.fail(ErrNotFound, "does not have it.")
	case status == http.StatusNotFound:
		return s.fail(errGarbled, "has no such REST API (404). "+
			"Check that this is the address of a %s, with no page's path after it.", s.role)
	case mayPass:
		return s.fail(errBroken, "failed with %s. Try again; "+
			"if that keeps happening, see that server's log.", reply.words())
	}
	return s.fail(errRefused, "refused the request with %s.", reply.words())
}

// quoted makes a server's words safe to show in a line. Secrets go first: a cut could part one from its label.
func quoted(text string, limit int) string {
	return plaintext.Shorten(plaintext.OneLine(redact.Secrets{}.Clean(text)), limit)
}

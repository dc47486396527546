package yarn

import (
	"cmp"
	"net"
	"net/http"
	"runtime"
	"strings"
	"sync"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/spnego"
)

const authCookie = "hadoop.auth"

// negotiator logs in by SPNEGO, and then uses the cookie that Hadoop hands out for as long as it is accepted.
type negotiator struct {
	base     http.RoundTripper
	settings Kerberos

	cookiesMu sync.Mutex
	cookies   map[string]string // by host and port: a cookie jar would mix up two servers on one host

	loginMu      sync.Mutex
	session      *client.Client
	cleanup      runtime.Cleanup   // ends the session if the negotiator is dropped
	serviceHosts map[string]string // the canonical name of a host that the KDC knows only by that name
}

type loginError struct{ cause error }

func (e *loginError) Error() string { return e.cause.Error() }

func (n *negotiator) RoundTrip(req *http.Request) (*http.Response, error) {
	if cookie := n.cookie(req.URL.Host); cookie != "" {
		resp, err := n.base.RoundTrip(withCookie(req, cookie))
		if err != nil || !rejectsLogin(resp) {
			return resp, err
		}
		_ = resp.Body.Close()
	}
	return n.logIn(req)
}

// logIn sends a request with a ticket, and keeps the cookie that comes back.
func (n *negotiator) logIn(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	if err := n.sign(req); err != nil {
		return nil, &loginError{cause: err}
	}
	resp, err := n.base.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if rejectsLogin(resp) {
		n.setCookie(req.URL.Host, "")
		n.forget() // the service's key may have changed under a cached ticket
	} else {
		n.setCookie(req.URL.Host, cookieIn(resp))
	}
	return resp, nil
}

func (n *negotiator) cookie(host string) string {
	n.cookiesMu.Lock()
	defer n.cookiesMu.Unlock()
	return n.cookies[host]
}

func (n *negotiator) setCookie(host, cookie string) {
	n.cookiesMu.Lock()
	defer n.cookiesMu.Unlock()
	n.cookies[host] = cookie
}

// cookieIn returns Hadoop's cookie as it came, or nothing. net/http would drop the quotes that Hadoop needs.
func cookieIn(resp *http.Response) string {
	cookie := ""
	for _, header := range resp.Header.Values("Set-Cookie") {
		pair, _, _ := strings.Cut(header, ";")
		if strings.HasPrefix(pair, authCookie+"=") {
			cookie = pair
		}
	}
	return cookie
}

// withCookie returns a copy of a request that has one more cookie.
func withCookie(req *http.Request, cookie string) *http.Request {
	if others := req.Header.Get("Cookie"); others != "" {
		cookie = others + "; " + cookie
	}
	req = req.Clone(req.Context())
	req.Header.Set("Cookie", cookie)
	return req
}

// rejectsLogin tells a refused login from a refused job: only the first asks for a new login or clears the cookie.
func rejectsLogin(resp *http.Response) bool {
	asksForLogin := resp.Header.Get("WWW-Authenticate") != ""
	clearsCookie := strings.HasPrefix(resp.Header.Get("Set-Cookie"), authCookie+"=;")
	return isDenyingStatus(resp.StatusCode) && (asksForLogin || clearsCookie)
}

// sign mints a new token, since Hadoop refuses one that it has seen. When the
// session has run out it starts another from the files as they are now, so a
// new keytab or a fresh kinit needs no restart.
func (n *negotiator) sign(req *http.Request) error {
	n.loginMu.Lock()
	defer n.loginMu.Unlock()
	if n.session != nil && n.setToken(req) == nil {
		return nil
	}
	n.endSession()
	session, err := n.settings.login()
	if err != nil {
		return err
	}
	n.beginSession(session)
	return n.setToken(req)
}

// beginSession needs loginMu to be held. The library renews a session until it is destroyed, and a Client is never
// closed: after a reload, commands in progress still use the old one. So a session ends with its last user.
func (n *negotiator) beginSession(session *client.Client) {
	n.session = session
	n.cleanup = runtime.AddCleanup(n, (*client.Client).Destroy, session)
	n.serviceHosts = map[string]string{}
}

// setToken names the service by its host as configured. If the KDC has no such service, and krb5.conf allows it,
// it tries the host's canonical name in DNS, as dns_canonicalize_hostname = fallback asks.
func (n *negotiator) setToken(req *http.Request) error {
	host := strings.ToLower(req.URL.Hostname())
	err := spnego.SetSPNEGOHeader(n.session, req, "HTTP/"+cmp.Or(n.serviceHosts[host], host))
	// The library keeps only the text of the KDC's error.
	isUnknown := err != nil && strings.Contains(err.Error(), "KDC_ERR_S_PRINCIPAL_UNKNOWN")
	if !isUnknown || !n.session.Config.LibDefaults.DNSCanonicalizeHostname {
		return err
	}
	canonical, lookupErr := net.DefaultResolver.LookupCNAME(req.Context(), host)
	canonical = strings.ToLower(strings.TrimSuffix(canonical, "."))
	if lookupErr != nil || canonical == host {
		return err
	}
	n.serviceHosts[host] = canonical
	return spnego.SetSPNEGOHeader(n.session, req, "HTTP/"+canonical)
}

func (n *negotiator) forget() {
	n.loginMu.Lock()
	defer n.loginMu.Unlock()
	n.endSession()
}

// endSession needs loginMu to be held.
func (n *negotiator) endSession() {
	if n.session != nil {
		n.cleanup.Stop()
		n.session.Destroy()
		n.session = nil
	}
}

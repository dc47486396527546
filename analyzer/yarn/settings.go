package yarn

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

// Settings describes one cluster: a [[cluster]] table.
type Settings struct {
	Name              string     `toml:"name"`
	ResourceManagers  []string   `toml:"resource_managers"`
	HistoryServer     string     `toml:"history_server"`
	WebProxy          string     `toml:"web_proxy"`
	RequestsPerSecond float64    `toml:"requests_per_second"`
	Timeout           units.Span `toml:"timeout"`

	// SparkHistoryServer is optional. Without it a finished Spark application is known only as the watcher saw it.
	SparkHistoryServer string `toml:"spark_history_server"`
	// TimelineServer is optional. Without it a Tez query is known from its master's logs, or as the watcher saw it.
	TimelineServer string `toml:"timeline_server"`

	// ReadLogs allows reading containers' logs, and so contacting the nodes that the ResourceManager lists.
	ReadLogs bool `toml:"read_logs"`

	User     string   `toml:"user"`
	Password string   `toml:"password"`
	CAFile   string   `toml:"ca_file"`
	CertFile string   `toml:"cert_file"`
	KeyFile  string   `toml:"key_file"`
	Kerberos Kerberos `toml:"kerberos"`

	// ErrorText is "owners" or "everyone": who may read a failure's own words in Slack.
	ErrorText string `toml:"error_text"`
}

// Kerberos says where SPNEGO gets its tickets: from a keytab, or from a ticket cache.
type Kerberos struct {
	Principal   string `toml:"principal"`
	Keytab      string `toml:"keytab"`
	TicketCache string `toml:"ticket_cache"`
	Config      string `toml:"config"`
}

func (k Kerberos) enabled() bool { return k.Keytab != "" || k.TicketCache != "" }

// DefaultSettings returns the settings that a cluster starts from.
func DefaultSettings() Settings {
	return Settings{RequestsPerSecond: 50, Timeout: units.Span(time.Minute), ReadLogs: true}
}

// HidesErrorText reports whether only a job's owners may read its error text,
// which can hold table rows. That is the default where hjob has to log in.
func (s Settings) HidesErrorText() bool {
	if s.ErrorText != "" {
		return s.ErrorText == "owners"
	}
	return s.Kerberos.enabled() || s.Password != "" || s.CertFile != ""
}

// Check reports the first setting that cannot work.
func (s Settings) Check() error {
	return cmp.Or(s.checkBasics(), s.checkLogin(), s.checkErrorText(), s.checkAddresses())
}

func (s Settings) checkBasics() error {
	isSaneRate := s.RequestsPerSecond > 0 && s.RequestsPerSecond <= 100_000 // which NaN is not
	switch {
	case strings.TrimSpace(s.Name) == "" || len(s.Name) > 100:
		return errors.New(`name must be set, such as name = "prod", and be at most 100 characters long`)
	case len(s.ResourceManagers) == 0:
		return errors.New(`resource_managers must list an address, such as ["http://rm:8088"]`)
	case s.HistoryServer == "":
		return errors.New(`history_server must be set, such as "http://jhs:19888"`)
	case !isSaneRate:
		return fmt.Errorf("requests_per_second is %v; it must be above 0 and at most 100000", s.RequestsPerSecond)
	}
	return nil
}

func (s Settings) checkLogin() error {
	hasKeytab := s.Kerberos.Keytab != ""
	hasPrincipal := s.Kerberos.Principal != ""
	hasTicketCache := s.Kerberos.TicketCache != ""
	switch {
	case s.Password != "" && s.User == "":
		return errors.New("password needs user")
	case s.Password != "" && s.Kerberos.enabled():
		return errors.New("set password or kerberos, not both")
	case (s.CertFile == "") != (s.KeyFile == ""):
		return errors.New("cert_file and key_file go together")
	case hasKeytab && hasTicketCache:
		return errors.New("set kerberos.keytab or kerberos.ticket_cache, not both")
	case hasKeytab != hasPrincipal && !hasTicketCache:
		return errors.New("kerberos.keytab and kerberos.principal go together")
	}
	return nil
}

func (s Settings) checkErrorText() error {
	switch s.ErrorText {
	case "", "owners", "everyone":
		return nil
	}
	return fmt.Errorf(`error_text is %q; it must be "owners" or "everyone"`, s.ErrorText)
}

func (s Settings) checkAddresses() error {
	for _, address := range s.ResourceManagers {
		if err := checkAddress("resource_managers", address); err != nil {
			return err
		}
	}
	return cmp.Or(
		checkOptionalAddress("web_proxy", s.WebProxy),
		checkOptionalAddress("spark_history_server", s.SparkHistoryServer),
		checkOptionalAddress("timeline_server", s.TimelineServer),
		checkAddress("history_server", s.HistoryServer),
	)
}

func checkOptionalAddress(key, address string) error {
	if address == "" {
		return nil
	}
	return checkAddress(key, address)
}

func checkAddress(key, address string) error {
	if strings.Contains(address, "@") {
		return fmt.Errorf("%s must not hold a user or password: use the user and password settings", key)
	}
	u, err := url.Parse(address)
	isWebAddress := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
	switch {
	case !isWebAddress:
		return fmt.Errorf(`%s has %q; write a web address with its scheme, such as "http://host:8088"`, key, address)
	case u.RawQuery != "" || u.Fragment != "":
		return fmt.Errorf("%s has an address with a ? or # part; leave that out", key)
	}
	return nil
}

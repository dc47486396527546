// Package krb5conf reads krb5.conf by MIT's rules, into the settings that gokrb5 takes.
//
// gokrb5's own reader follows no include, lets a later section replace an earlier one, and refuses a whole file for a
// value that it does not know, even in a setting that it never uses. This one reads only the settings that it uses.
package krb5conf

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/config"
)

// Settings is what some krb5.conf files say.
type Settings struct {
	*config.Config
	// Skipped says what was named in them and could not be used, in case logging in fails for want of it.
	Skipped []error
}

// Load reads a list of files, and those that they include. The first value of a setting counts.
// At least one of the files must be there.
func Load(paths []string) (Settings, error) {
	p := profile{root: newGroup()}
	for _, path := range paths {
		if err := p.readFile(path, 0); err != nil {
			return Settings{}, err
		}
		p.root.closeFinalGroups()
	}
	if len(p.root.groups) == 0 && len(p.skipped) > 0 {
		return Settings{}, p.skipped[0]
	}
	parsed, err := readDefaults(p.root.child("libdefaults"))
	if err != nil {
		return Settings{}, fmt.Errorf("in %s, %w", strings.Join(paths, " or "), err)
	}
	settings := Settings{Config: parsed, Skipped: p.skipped}
	settings.addRealms(p.root.child("realms"))
	settings.addDomains(p.root.child("domain_realm"))
	return settings, nil
}

func readDefaults(section *group) (*config.Config, error) {
	// The library reads these as MIT does.
	text := "[libdefaults]\n"
	for _, key := range []string{
		"default_realm", "ticket_lifetime", "renew_lifetime", "clockskew", "udp_preference_limit",
		"kdc_default_options", "extra_addresses",
	} {
		if value := section.first(key); value != "" {
			text += key + " = " + value + "\n"
		}
	}
	parsed, err := config.NewFromString(text)
	if err != nil {
		return nil, err
	}
	defaults := &parsed.LibDefaults
	defaults.Canonicalize = boolean(section.first("canonicalize"), false)
	defaults.Forwardable = boolean(section.first("forwardable"), false)
	defaults.Proxiable = boolean(section.first("proxiable"), false)
	defaults.NoAddresses = boolean(section.first("noaddresses"), true)
	defaults.DNSLookupKDC = boolean(section.first("dns_lookup_kdc", "dns_fallback"), true)
	// Its third value, "fallback", also allows a look at DNS.
	defaults.DNSCanonicalizeHostname = boolean(section.first("dns_canonicalize_hostname"), true)

	defaults.DefaultTktEnctypeIDs = enctypes(section.first("default_tkt_enctypes", "permitted_enctypes"))
	defaults.DefaultTGSEnctypeIDs = enctypes(section.first("default_tgs_enctypes", "permitted_enctypes"))
	if len(defaults.DefaultTktEnctypeIDs) == 0 || len(defaults.DefaultTGSEnctypeIDs) == 0 {
		return nil, errors.New("no encryption type is allowed that hjob has (AES, 3DES or RC4)")
	}
	return parsed, nil
}

func boolean(value string, otherwise bool) bool {
	switch strings.ToLower(value) {
	case "y", "yes", "true", "t", "1", "on":
		return true
	case "n", "no", "false", "f", "nil", "0", "off":
		return false
	}
	return otherwise
}

func (s *Settings) addRealms(section *group) {
	for _, name := range slices.Sorted(maps.Keys(section.groups)) {
		realm := config.Realm{Realm: name}
		for _, kdc := range section.groups[name].values["kdc"] {
			if strings.HasPrefix(kdc, "https://") {
				s.Skipped = append(s.Skipped, fmt.Errorf("hjob cannot use the KDC proxy %s", kdc))
				continue
			}
			realm.KDC = append(realm.KDC, withPort(strings.TrimSuffix(kdc, "*")))
		}
		s.Realms = append(s.Realms, realm)
	}
}

func withPort(address string) string {
	const kerberosPort = "88"
	if _, _, err := net.SplitHostPort(address); err == nil {
		return address
	}
	return net.JoinHostPort(strings.Trim(address, "[]"), kerberosPort)
}

func (s *Settings) addDomains(section *group) {
	for name := range section.values {
		s.DomainRealm[strings.ToLower(name)] = section.first(name)
	}
	// An entry for example.com also covers the hosts under it, unless .example.com has its own.
	for name, realm := range maps.Clone(s.DomainRealm) {
		if !strings.HasPrefix(name, ".") && s.DomainRealm["."+name] == "" {
			s.DomainRealm["."+name] = realm
		}
	}
}

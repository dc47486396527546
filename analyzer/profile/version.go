package profile

import (
	"slices"
	"strconv"
	"strings"
)

// What a setting is called, and what it defaults to, in one version of an engine.

// KeyIn returns what a version calls a setting, and false if it has no such setting. The version may be empty.
// A key that the profile does not list is taken to be in every version.
func (p *Profile) KeyIn(version, key string) (string, bool) {
	setting := p.Kept[key]
	if atLeast(p.knownOrAssumed(version), setting.Since) {
		return key, true
	}
	return setting.Former, setting.Former != ""
}

// ValueIn writes a setting's value the way that a version takes it.
func (p *Profile) ValueIn(version, key, value string) string {
	setting := p.Kept[key]
	amount, isAmount := setting.Amount(value)
	if !isAmount || atLeast(p.knownOrAssumed(version), setting.UnitsSince) {
		return value
	}
	unit, _ := setting.Amount("1")
	return strconv.FormatFloat(amount/unit, 'f', 0, 64)
}

// DefaultIn returns a setting's default in a version. It is empty if there is none, or if it depends on a version
// that is not known.
func (p *Profile) DefaultIn(version, key string) string {
	setting := p.Kept[key]
	if len(setting.Later) > 0 && !isKnown(version) {
		return ""
	}
	value := setting.Default
	for _, change := range setting.Later {
		if atLeast(version, change.Since) && strings.Contains(version, change.Vendor) {
			value = change.Value
		}
	}
	return value
}

func (p *Profile) knownOrAssumed(version string) string {
	if isKnown(version) {
		return version
	}
	return p.AssumedVersion
}

func atLeast(version, least string) bool {
	have := numbersOf(version)
	need := numbersOf(least)
	return slices.Compare(have[:], need[:]) >= 0
}

func isKnown(version string) bool { return numbersOf(version)[0] > 0 }

// numbersOf reads the start of 3.5.1, 3.5.1-amzn-1, 2.4.0-cdh6.3.2 or 3.1.1.3.1.7270.0-253. What is missing is 0.
func numbersOf(version string) (numbers [3]int) {
	release, _, _ := strings.Cut(version, "-")
	for i := range numbers {
		var part string
		part, release, _ = strings.Cut(release, ".")
		if part != "" {
			numbers[i], _ = strconv.Atoi(part)
		}
	}
	return numbers
}

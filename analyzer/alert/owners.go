package alert

import (
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Claim makes a person or group the owner of some jobs.
type Claim struct {
	Selector Selector  `json:"selector"`
	Owner    Recipient `json:"owner"`
	// Vouched is set when an admin made the claim, or someone who owned every job that it fits.
	Vouched bool `json:"vouched,omitempty"`
	// Over lists the owners whose place it takes: those of the jobs that it fitted when it was made.
	// Another owner's job may come to fit it later. That owner keeps their alerts and their rights.
	Over    []Recipient `json:"over,omitempty"`
	ByAdmin bool        `json:"by_admin,omitempty"`
	By      Recipient   `json:"by,omitempty"`
	At      time.Time   `json:"at"`
}

// replaces reports whether the claim takes the place of all these owners.
func (c Claim) replaces(owners []Recipient) bool { return len(without(owners, c.Over)) == 0 }

// OwnersOf returns a job's owners from the first source that has any: its own
// alert addresses, claims, its scheduler's keys, then the [owners] settings.
// Those of the last two sources stay beside a claim that does not replace them.
func (s Settings) OwnersOf(job *analyzer.Job, claims []Claim) []Recipient {
	if len(job.Labels.Emails) > 0 {
		return addresses(job.Labels.Emails)
	}
	unclaimed := s.unclaimedOwners(job)
	var claimants []Recipient
	replaced := false
	for _, claim := range claims {
		if claim.Selector.Matches(job) {
			claimants = addOnce(claimants, claim.Owner)
			replaced = replaced || claim.replaces(unclaimed)
		}
	}
	if replaced {
		return claimants
	}
	return addOnce(claimants, unclaimed...)
}

// InChargeOf returns those who have an owner's rights over a job, and not only its alerts.
func (s Settings) InChargeOf(job *analyzer.Job, claims []Claim) []Recipient {
	unclaimed := s.unclaimedOwners(job)
	givesNoRights := func(claim Claim) bool { return !claim.ByAdmin && !claim.replaces(unclaimed) }
	return s.OwnersOf(job, slices.DeleteFunc(slices.Clone(claims), givesNoRights))
}

// unclaimedOwners returns who would own the job if nobody had claimed it.
func (s Settings) unclaimedOwners(job *analyzer.Job) []Recipient {
	var owners []Recipient
	for _, contact := range job.Labels.Contacts {
		owners = addOnce(owners, s.Owners.ofContact(contact))
	}
	if len(owners) > 0 {
		return owners
	}
	return addOnce(nil, s.Owners.ofUser(shortUser(job.User)))
}

// ofUser returns the person behind a user's name, or nobody.
func (o Owners) ofUser(user string) Recipient {
	if owner := o.Users[user]; owner != "" {
		return owner
	}
	if user == "" || o.EmailDomain == "" {
		return ""
	}
	return Recipient(strings.ToLower(user + "@" + o.domain()))
}

// ofContact returns the person behind a scheduler's owner, or nobody. People type those, so letter case is no matter.
func (o Owners) ofContact(contact string) Recipient {
	if Recipient(contact).IsEmail() {
		return Recipient(contact)
	}
	if owner := o.Users[contact]; owner != "" {
		return owner
	}
	// Of keys that differ only in case the first is taken, so that the answer is always the same.
	listed := ""
	for user := range o.Users {
		if strings.EqualFold(user, contact) && (listed == "" || user < listed) {
			listed = user
		}
	}
	if listed != "" {
		return o.Users[listed]
	}
	if strings.Contains(contact, " ") {
		return "" // a team's or a person's full name makes no address
	}
	return o.ofUser(contact)
}

// shortUser returns the user that a Kerberos principal, such as etl/host@REALM, starts with.
func shortUser(principal string) string {
	if end := strings.IndexAny(principal, "/@"); end >= 0 {
		return principal[:end]
	}
	return principal
}

func addresses(emails []string) []Recipient {
	var recipients []Recipient
	for _, email := range emails {
		recipients = append(recipients, Recipient(email))
	}
	return recipients
}

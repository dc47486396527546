package alert

import "testing"

func TestASchedulersOwnerIsLookedUpLikeAUser(t *testing.T) {
	listed := map[string]Recipient{"etl": "UETL", "Bob": "UBOB", "data platform": "STEAM"}
	cases := []struct {
		name     string
		contacts []string
		domain   string
		want     []Recipient
	}{
		{name: "listed, in another case", contacts: []string{"bob"}, domain: "example.com", want: []Recipient{"UBOB"}},
		{name: "by the domain", contacts: []string{"ana"}, domain: "@Example.com", want: []Recipient{"ana@example.com"}},
		{name: "a listed team", contacts: []string{"data platform"}, want: []Recipient{"STEAM"}},
		{name: "an unlisted team", contacts: []string{"data science"}, domain: "example.com", want: []Recipient{"UETL"}},
		{name: "no domain", contacts: []string{"ana"}, want: []Recipient{"UETL"}},
		{name: "one of two is known", contacts: []string{"ana", "bob"}, want: []Recipient{"UBOB"}},
		{
			name:     "by address and by name",
			contacts: []string{"ana@example.com", "ana", "bob"},
			domain:   "example.com",
			want:     []Recipient{"ana@example.com", "UBOB"},
		},
	}
	for _, c := range cases {
		d := newDesk(t)
		d.Settings.Owners = Owners{Users: listed, EmailDomain: c.domain}
		job := d.running(1, 0)
		job.Labels.Contacts = c.contacts
		wantEqual(t, c.name, d.Settings.OwnersOf(job, nil), c.want)
	}
}

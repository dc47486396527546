package analyzer

import (
	"regexp"
	"slices"
	"strings"
)

// airflowDefaultOwner is the owner of every task for which nobody has set one.
const airflowDefaultOwner = "airflow"

// ownerNameForm fits a login or a team's name, and nothing that could hold a password.
var ownerNameForm = regexp.MustCompile(`^[\pL\pN][\pL\pN ._-]{0,63}$`)

// airflowContacts returns the addresses in a task's email and owner, and then the owners that are only names.
func airflowContacts(email, owner string) []string {
	return append(emails(email+","+owner), ownerNames(owner)...)
}

// ownerNames picks the names out of a list such as "Bob, ana" or "['bob', 'ana']", in lower case and once each.
func ownerNames(list string) []string {
	const mostNames = 20
	// In "Smith, Bob <bob@example.com>" the words only describe the address.
	if strings.Contains(list, "<") {
		return nil
	}
	isSeparator := func(r rune) bool { return r == ',' || r == ';' }
	var names []string
	for item := range strings.FieldsFuncSeq(strings.ToLower(list), isSeparator) {
		name := strings.TrimPrefix(strings.Trim(item, " \t\r\n'\"[]()"), "@")
		isNobody := name == airflowDefaultOwner || name == "none"
		if ownerNameForm.MatchString(name) && !isNobody && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names[:min(len(names), mostNames)]
}

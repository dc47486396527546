package failure

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

var (
	// particular matches what differs between two jobs that met the same error: paths and addresses, host names,
	// users, and any word with a digit in it, which covers ids and figures.
	particular = regexp.MustCompile(strings.Join([]string{
		`[^\s=("']*/\S*`,
		`[\w.-]+:\d+\b`,
		`\b[a-z][a-z\d-]*(\.[a-z][a-z\d-]*){2,}(\s|$|[,;)"']|\.\s|\.$)`,
		`(UnknownHostException:|host:|user[=:]|owner=) ?\S+`,
		`[\w.-]*\d[\w.-]*( ?[KMGT]i?B\b)?`,
	}, "|"))
	// Programs of every kind exit with the same few codes.
	onlyAnExitCode = regexp.MustCompile(`(?i)exit(ed with)? ?(code|status)( is)?:? ?\[?-?\d+`)
)

// signature is the same for two jobs whose root errors differ only in their particulars.
func signature(cause string, root link) string {
	const (
		readBytes   = 2000
		signedBytes = 200
		hashBytes   = 6
	)
	hasOwnWords := root.Type != "" || physicalUse.MatchString(root.text)
	if !hasOwnWords && onlyAnExitCode.MatchString(root.text) {
		return ""
	}
	// The type is left as it is, since its digits are part of its name.
	message := strings.TrimPrefix(root.text[:min(len(root.text), readBytes)], root.Type)
	general := strings.Join(strings.Fields(particular.ReplaceAllString(message, " ")), " ")
	// An error without words, such as a NullPointerException, is known by the place that threw it.
	if strings.Trim(general, ": ") == "" && len(root.Frames) > 0 {
		general = root.Frames[0].Function
	}
	sum := sha256.Sum256([]byte(cause + "\n" + root.Type + "\n" + general[:min(len(general), signedBytes)]))
	return hex.EncodeToString(sum[:hashBytes])
}

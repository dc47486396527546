package redact

import (
	"regexp"
	"slices"
	"strings"
)

// certainty is how strongly a name says that its value is a secret.
type certainty int

const (
	unrelated certainty = iota // "token.file", "key": the value is never hidden
	possible                   // "auth": only a value that looks like a secret is hidden
	vague                      // "token_refresh": a label before "=", but before ":" it may start a sentence
	likely                     // "token", "pass": the value is hidden unless it is a path or a small number
	certain                    // "password", "client_secret"
)

// nameCues are what every name that is not unrelated holds one of.
var nameCues = []string{
	"pass", "pw", "psw", "secret", "cred", "key", "token", "sig", "auth", "sas", "cookie", "delegation", "sess", "jwt",
}

var (
	secretWords = map[string]certainty{
		"pw":            likely,
		"pass":          likely,
		"dbpass":        certain,
		"keypass":       certain,
		"sshpass":       certain,
		"passcode":      certain,
		"passwords":     likely,
		"secrets":       vague,
		"credential":    likely,
		"credentials":   likely,
		"creds":         likely,
		"sig":           likely,
		"signature":     vague,
		"authorization": likely,
		"jwt":           likely,
		"jsessionid":    certain,
		"phpsessid":     certain,
		"cookie":        vague,
		"cookies":       vague,
		"auth":          possible,
		"delegation":    possible,
		"sas":           possible,
	}

	// passwordEndings also end words that are run together, such as PGPASSWORD.
	passwordEndings = []string{"password", "passwd", "passphrase", "pwd", "pswd", "storepass"}

	// secretKinds tell a secret key or token from a record's key and a parser's token.
	secretKinds = wordSet(`
		access account admin aes api app auth bearer client consumer crypto customer decryption encrypt
		encryption fernet hmac license master oauth private refresh sas secret security session shared signing
		sse ssh storage subscription`)

	// aboutWords, after a secret word, make a name that of something else: password.file, TokenCache.java.
	aboutWords = wordSet(`
		algorithm alias arn bitlength bits cache cipher class column count dir domain enable enabled endpoint env
		error exception expiration expires expiry factory field file filename format header id interval java keys
		kind length lifetime location manager max method mode ms name names path period policy prefix prompt
		provider providers py rate ref renewer required scala scope secs service size store threshold time
		timeout ttl type uri url util utils validity version`)

	// fillerWords, after a secret word, leave it the name of a secret: password_prod, secret_value.
	fillerWords = wordSet(`b base data dev encoded hash new old plain prod qa raw stage str string test text value`)

	// errorWords make a name that of an error: InvalidToken, ExpiredToken.
	errorWords = wordSet(`bad expired incorrect invalid malformed missing unknown wrong`)

	// These settings end in an account's or a server's name, or have no secret word.
	secretSetting = regexp.MustCompile(`fs\.azure\.account\.key(\.|$)|fs\.azure\.sas\.(fixed\.token|.+\.core\.)|` +
		`fs\.azure\.account\.oauth2\.(client\.secret|refresh\.token|user\.password)(\.[^.]+\.(dfs|blob)\.|$)|` +
		`auth\.user\.info$|\.zk[.-]auth$|\.json\.key$`)
)

// IsSecretName reports whether the value of a setting with this name may be a secret.
func IsSecretName(name string) bool { return certaintyOf(name) >= vague }

func certaintyOf(name string) certainty {
	lower := lowerASCII(name)
	hasCue := slices.ContainsFunc(nameCues, func(cue string) bool { return strings.Contains(lower, cue) })
	if !hasCue {
		return unrelated
	}
	if strings.Contains(lower, ".") && secretSetting.MatchString(lower) {
		return certain
	}
	words := splitWords(name, lower)
	endsName := true
	for i, word := range slices.Backward(words) {
		previous := ""
		if i > 0 {
			previous = words[i-1]
		}
		level := certaintyOfWord(previous, word)
		// AWS's access key id and Vault's secret id are halves of a login.
		isLoginID := word == "id" && (previous == "secret" || slices.Contains(words[:i], "access"))
		switch {
		case isLoginID:
			// The words before it decide.
		case level == unrelated && aboutWords[word]:
			return unrelated
		case level == unrelated:
			endsName = endsName && fillerWords[word]
		case slices.ContainsFunc(words[:i], func(word string) bool { return errorWords[word] }):
			return min(level, vague)
		case endsName:
			return level
		case level > possible && word != "authorization": // a whole family of Hive's settings
			return vague
		}
	}
	return unrelated
}

func certaintyOfWord(previous, word string) certainty {
	// PassWord and pass_phrase come in two pieces.
	if previous == "pass" && (word == "word" || word == "phrase") {
		return certain
	}
	for _, ending := range passwordEndings {
		if strings.HasSuffix(word, ending) {
			return certain
		}
	}
	for _, noun := range []string{"key", "token", "secret"} {
		kind, found := strings.CutSuffix(word, noun)
		if !found {
			continue
		}
		if kind == "" {
			kind = previous
		}
		switch {
		case secretKinds[kind]:
			return certain
		case noun == "key":
			return unrelated
		default:
			return likely
		}
	}
	return secretWords[word]
}

// splitWords returns the runs of letters in a name, in lower case. A capital starts a word, as in awsAPIKey.
func splitWords(name, lower string) []string {
	words := make([]string, 0, 8)
	start := 0
	for i := 0; i <= len(name); i++ {
		c := byteAt(name, i)
		startsWord := isUpper(c) && (isLower(byteAt(name, i-1)) || isLower(byteAt(name, i+1)))
		if isLetter(c) && !startsWord {
			continue
		}
		if start < i {
			words = append(words, lower[start:i])
		}
		start = i
		if !isLetter(c) {
			start++
		}
	}
	return words
}

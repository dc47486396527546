package sqlshape

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// placeholder stands for a literal.
const placeholder = "?"

// tokenize splits a query into words, in lower case, and signs. Each literal becomes a placeholder, and comments
// are dropped. A string or comment that is never closed runs to the end.
func tokenize(query string) []string {
	var tokens []string
	for rest := query; rest != ""; {
		token, length := nextToken(rest)
		rest = rest[length:]
		if token != "" {
			tokens = push(tokens, token)
		}
	}
	return tokens
}

func nextToken(text string) (token string, length int) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case first == '\'', first == '"':
		return placeholder, stringLength(text)
	case first == '‘': // Hive refuses such quotes, but what is in them is still data
		return placeholder, lengthThrough(text, size, "’")
	case first == '“':
		return placeholder, lengthThrough(text, size, "”")
	case strings.HasPrefix(text, "--"):
		return "", scan.LineLength(text)
	case strings.HasPrefix(text, "/*"):
		return "", scan.CommentLength(text)
	case strings.HasPrefix(text, "${"):
		return placeholder, lengthThrough(text, 0, "}")
	case first == '`':
		length = lengthThrough(text, 1, "`")
		return quotedName(text[1:length]), length
	case inWord(first):
		return word(text)
	case unicode.IsSpace(first), !unicode.IsPrint(first), first == utf8.RuneError, first == ';':
		return "", size
	}
	for _, operator := range []string{"<=>", "<=", ">=", "<>", "!=", "==", "||"} {
		if strings.HasPrefix(text, operator) {
			return operator, len(operator)
		}
	}
	return text[:size], size
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func word(text string) (token string, length int) {
	length = strings.IndexFunc(text, func(r rune) bool { return !inWord(r) })
	if length < 0 {
		length = len(text)
	}
	token = strings.ToLower(text[:length])
	// That covers 1e9, 10L and 0x1F, and the rare name that starts with a digit.
	isNumber := token[0] >= '0' && token[0] <= '9'
	if isNumber || token == "true" || token == "false" {
		return placeholder, length
	}
	return token, length
}

// quotedName keeps a name that needs no quotes. Any other can be a sentence, or a column named after a value.
func quotedName(quoted string) string {
	name := strings.TrimSuffix(quoted, "`")
	if name == "" || name == quoted {
		return placeholder
	}
	parts := strings.Split(name, ".")
	for i, part := range parts {
		if part == "" || strings.ContainsFunc(part, func(r rune) bool { return !inWord(r) }) {
			return placeholder
		}
		parts[i], _ = word(part)
	}
	return strings.Join(parts, ".")
}

// lengthThrough measures text up to and including the first end after from.
func lengthThrough(text string, from int, end string) int {
	at := strings.Index(text[from:], end)
	if at < 0 {
		return len(text)
	}
	return from + at + len(end)
}

// stringLength measures the string that text starts with. A doubled quote makes two strings, which push joins.
func stringLength(text string) int {
	for at := 1; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case text[0]:
			return at + 1
		}
	}
	return len(text)
}

// push adds a token, and makes one placeholder of a literal's parts and of a list of any length.
func push(tokens []string, token string) []string {
	tokens = append(tokens, token)
	for {
		shorter := fold(tokens)
		if len(shorter) == len(tokens) {
			return tokens
		}
		tokens = shorter
	}
}

// fold shortens the end of a list of tokens by one step, if it can.
func fold(tokens []string) []string {
	back := func(steps int) string {
		if steps >= len(tokens) {
			return ""
		}
		return tokens[len(tokens)-1-steps]
	}
	// replace puts one placeholder for the last count tokens.
	replace := func(count int) []string { return append(tokens[:len(tokens)-count], placeholder) }
	isValue := func(steps int) bool { return back(steps) == placeholder || back(steps) == "null" }

	switch {
	case isValue(0) && back(1) == "," && isValue(2): // 1, 2
		return replace(3)
	case back(0) == ")" && isValue(1) && back(2) == "(" && startsRow(back(3)): // VALUES (1)
		return replace(3)
	case back(0) != placeholder:
		return tokens
	case back(1) == placeholder, back(1) == "date", back(1) == "timestamp": // 'a' 'b', or DATE '2024-01-31'
		return replace(2)
	case back(1) == "." && back(2) == placeholder: // 1.5
		return replace(3)
	case back(1) == "." && !isName(back(2)): // .5
		return replace(2)
	case back(1) == "-" || back(1) == "+":
		// A sign, an exponent's, or a part of a date without quotes. After a name or a bracket it is arithmetic.
		if !isName(back(2)) && back(2) != ")" {
			return replace(2)
		}
	}
	return tokens
}

// startsRow reports whether brackets after a token hold a row of a list, as in VALUES (1, 2), (3, 4).
func startsRow(token string) bool { return token == "values" || token == "," || token == "(" }

func isName(token string) bool {
	first, _ := utf8.DecodeRuneInString(token)
	return token != "" && inWord(first) && !keywords[token]
}

// keywords are the words that a value or a bracket can follow, other than a function's name.
var keywords = map[string]bool{
	"all": true, "and": true, "as": true, "between": true, "by": true, "case": true, "distinct": true, "else": true,
	"exists": true, "from": true, "having": true, "in": true, "join": true, "not": true, "on": true, "or": true,
	"over": true, "partition": true, "select": true, "then": true, "union": true, "using": true, "values": true,
	"when": true, "where": true,
}

package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// nameWords are the words, numbers and dates of a part of a job's name, in lower case.
type nameWords []string

// jobWords are common in the names of jobs, and unlikely as passwords.
var jobWords = wordSet(`
	aggregate aggregation alerts analysis analytics archive audit backfill batch build check checks clean cleanup
	compact compaction copy count counts daily dedup dedupe delete delta expire expired expiry export extract final
	first full hashing history hourly import incremental index ingest inventory job ldap load mails merge metrics
	migrate migration monthly nightly notify part phase policy purge quarterly rebuild reconcile refresh rehash
	reminders renew renewal renewals report reports reset resets revoke rollup rotate rotation run sales scan scoring
	second send snapshot stage stats step summary sync training transform update usage validate validation verify
	weekly yearly`)

var (
	timestamp = regexp.MustCompile(`20\d\d-?[01]\d(-?[0-3]\d(T?[0-2]\d[\d:.]*(Z|\+[\d:]+)?)?)?`)
	// A longer number may be a PIN.
	shortNumber = regexp.MustCompile(`^\d{1,5}$`)
	// numbered is a version, a product or a step. Any other word with a number is a typical password.
	numbered = regexp.MustCompile(`^(?i:[a-z]{1,2}\d{1,2}|\d{1,2}[a-z]{1,2}|20\d\d[qhw]\d\d?|` +
		`(aes|erc|gpt|oauth|rsa|sha)\d{1,4}|` +
		`(attempt|batch|day|part|phase|round|run|shard|stage|step|task|top|week|zone)\d{1,4}|pass\d)$`)
	// suffix is what is accepted beside a job's word: a short hash, or any word with a number.
	suffix = regexp.MustCompile(`^([0-9a-f]{1,12}|[a-z]+\d{1,4}[a-z]*)$`)

	oneCase      = regexp.MustCompile(`^([A-Z]?[a-z]+|[A-Z]+)$`)
	inCamelCase  = regexp.MustCompile(`^([a-z]{3,})?([A-Z][a-z]{2,}|By|Db|Id|In|Of|To)+(V?\d\d?)?$`)
	tooFewVowels = regexp.MustCompile(`(?i)[^aeiouy]{6}`)
)

// wordsOf splits text into words. It reports false if any part is more like a secret than a word.
func wordsOf(text string) (words nameWords, ok bool) {
	text = timestamp.ReplaceAllLiteralString(text, " 0 ")
	text = strings.ReplaceAll(text, "${", " ")
	isSeparator := func(r rune) bool { return strings.ContainsRune(" _-.:/,;|=()[]{}", r) }
	hasSuffix := false
	for part := range strings.FieldsFuncSeq(text, isSeparator) {
		lower := lowerASCII(part)
		switch {
		case shortNumber.MatchString(part), numbered.MatchString(part), isWord(part):
			words = append(words, lower)
		case inCamelCase.MatchString(part):
			humps := splitWords(part, lower)
			if slices.ContainsFunc(humps, isJumble) {
				return nil, false
			}
			words = append(words, humps...)
		case suffix.MatchString(part):
			hasSuffix = true
		default:
			return nil, false
		}
	}
	return words, len(words) > 0 && (!hasSuffix || words.someOfJobs())
}

// longestWord is the most letters in a row that still read as one word.
const longestWord = 15

func isWord(text string) bool {
	length := utf8.RuneCountInString(text)
	if length > longestWord {
		return false
	}
	isASCII := length == len(text)
	if !isASCII {
		isOther := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }
		return !strings.ContainsFunc(text, isOther)
	}
	return oneCase.MatchString(text) && !tooFewVowels.MatchString(text)
}

// isJumble reports whether a piece of camel case is no word. Random letters often split into such pieces.
func isJumble(hump string) bool {
	sayable := strings.ContainsAny(hump, "aeiouy") || abbreviations[hump]
	return !sayable || !isWord(hump)
}

var abbreviations = wordSet(`crm csv db ftp gcs gdpr hdfs html http jdbc jwt kms pwd sftp sms smtp sql ssh ssl v xml`)

func (w nameWords) someOfJobs() bool {
	return slices.ContainsFunc(w, func(word string) bool { return jobWords[word] })
}

func (w nameWords) allOfJobs() bool {
	return !slices.ContainsFunc(w, func(word string) bool { return !jobWords[word] })
}

package redact

import (
	"regexp"
	"strings"
)

// A record gives a setting's name in one field and its value in another:
// {"name": "db.password", "value": "x"}. They come in either order, and other fields may lie between.

const (
	// These two bound the search for a record's other half.
	mostFieldsBetween = 8
	longestField      = 4 * lookahead
)

var (
	// Neither a bracket nor YAML's dash can stand in fieldStart, so a search does not leave its record.
	fieldStart = regexp.MustCompile(`^["']?(?:,\s*|\s+)(?:u?["'])?(\w+)["']?[ \t]*[:=][ \t]*`)
	fieldSign  = regexp.MustCompile(`^["']?[ \t]*[:=][ \t]*`)
	// nameField allows a path before the name: /prod/db/password.
	nameField = regexp.MustCompile(`(name|key)["']?[ \t]*[:=][ \t]*(u?["'])?[\w/-]*$`)
)

// half is the part that a field plays in a record.
type half int

const (
	neitherHalf half = iota
	nameHalf
	valueHalf
)

func halfOf(field string) half {
	switch field {
	case "name", "key", "parameterkey", "parametername", "propertyname":
		return nameHalf
	case "value", "parametervalue", "propertyvalue":
		return valueHalf
	}
	return neitherHalf
}

// nameThenValue reads a record in JSON, YAML or XML's attributes whose name comes first.
func (s *scan) nameThenValue(l label) bool {
	const longestPrefix = 64
	before := s.lower[max(l.start-longestPrefix, 0):l.start]
	mayBeField := strings.Contains(before, "name") || strings.Contains(before, "key")
	if !mayBeField {
		return false
	}
	found, at := s.nextHalf(l.end)
	if found != valueHalf || !nameField.MatchString(before) {
		return false
	}
	s.hideValue(at, l.accepts)
	return true
}

// valueThenName reads such a record whose value comes first.
func (s *scan) valueThenName(cue span) int {
	at, ok := s.follows(cue.end, fieldSign)
	if !ok {
		return cue.end
	}
	content := valueAt(s.text, at)
	if found, nameAt := s.nextHalf(content.end); found == nameHalf {
		name := s.peek(nameAt)
		name.start += strings.LastIndexByte(name.in(s.text), '/') + 1
		l := label{span: name.span, name: name.in(s.text), certainty: certaintyOf(name.in(s.text))}
		if l.certainty > unrelated && consistsOf(l.name, isNameByte) {
			s.hideValue(at, l.accepts)
		}
	}
	if content.isLong() {
		return content.end
	}
	return cue.end // the value may hold records of its own
}

// nextHalf finds the next name or value in a record, after a field that ends at an offset.
// It returns which of the two it found, and where that field's content starts.
func (s *scan) nextHalf(end int) (found half, at int) {
	for range mostFieldsBetween + 1 {
		match := fieldStart.FindStringSubmatch(s.ahead(end))
		if match == nil {
			break
		}
		at = end + len(match[0])
		found = halfOf(lowerASCII(match[1]))
		if found != neitherHalf {
			return found, at
		}
		text := s.text[:min(at+longestField, len(s.text))]
		content := valueAt(text, at)
		end = max(content.end, afterBrackets(text, at))
		// YAML needs no quotes around several words.
		if !content.quoted && strings.Contains(match[0], "\n") && byteAt(text, end) == ' ' {
			end = lineEnd(text, end)
		}
	}
	return neitherHalf, end
}

var (
	valueElement = regexp.MustCompile(`^\s*</\w+>\s*<value>\s*`)
	nameEndTag   = regexp.MustCompile(`^(?i)\s*</(name|key)>`)
)

// nameElement reads a record whose fields are XML elements.
func (s *scan) nameElement(l label) bool {
	if byteAt(s.text, skip(s.text, l.end, isSpace)) != '<' {
		return false
	}
	if at, ok := s.follows(l.end, valueElement); ok {
		s.hideElement(l, at)
		return true
	}
	end, ok := s.follows(l.end, nameEndTag)
	if !ok {
		return false
	}
	tag, found := s.valueTag(end, +1)
	if !found {
		nameTag := skipBack(s.text, l.start, func(c byte) bool { return c != '<' }) - 1
		tag, found = s.valueTag(nameTag-1, -1)
	}
	if length := strings.IndexByte(s.ahead(tag), '>'); found && length > 0 {
		s.hideElement(l, skip(s.text, tag+length+1, isSpace))
	}
	return true
}

// valueTag finds a record's <value>, going from an offset one step at a time.
// It stops at any other name, so no text is searched more than once each way.
func (s *scan) valueTag(from, step int) (at int, found bool) {
	for at = from; 0 <= at && at < len(s.text); at += step {
		if s.text[at] != '<' {
			continue
		}
		isEndTag := byteAt(s.text, at+1) == '/'
		start := at + len("<")
		if isEndTag {
			start++
		}
		tag := s.lower[start:skip(s.text, start, isNameByte)]
		switch {
		case tag == "property", halfOf(tag) == nameHalf:
			return 0, false
		case halfOf(tag) == valueHalf && !isEndTag:
			return at, true
		}
	}
	return 0, false
}

package jhist

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/charset"
)

var (
	confStart   = regexp.MustCompile(`^(?:\x{feff}|\s|<\?[^>]*>|<!--(?s:.*?)-->|<!DOCTYPE[^>]*>)*<configuration[\s>/]`)
	declaration = regexp.MustCompile(`^\s*<\?xml\s[^>]*>`)
	// A reference to a control character other than a tab or a line end, in decimal or in hexadecimal.
	controlReference = regexp.MustCompile(`&#(?:[0-8]|1[124-9]|2\d|3[01]|x0*(?:1?[0-8bcefBCEF]|1[9adAD]));`)
)

// IsConf reports whether head is the start of a Hadoop configuration file.
func IsConf(head []byte) bool { return confStart.Match(head) }

// ReadConf reads a job's _conf.xml. With an error, it also returns the properties before the fault.
func ReadConf(data []byte) (analyzer.Properties, error) {
	if !IsConf(data) {
		return nil, errors.New("it is not a Hadoop configuration")
	}
	decoder := xml.NewDecoder(strings.NewReader(wellFormed(charset.Decode(string(data)))))
	decoder.Strict = false
	conf := confReader{properties: analyzer.Properties{}, final: map[string]bool{}}
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return conf.properties, errors.New("it is cut short")
		}
		if err != nil {
			// The decoder's own message may quote a password.
			line, _ := decoder.InputPos()
			return conf.properties, fmt.Errorf("it is cut or damaged at line %d", line)
		}
		switch t := token.(type) {
		case xml.StartElement:
			conf.open(t)
		case xml.CharData:
			conf.text.Write(t)
		case xml.EndElement:
			if t.Name.Local == "configuration" {
				return conf.properties, nil
			}
			conf.close(t.Name.Local)
		}
	}
}

// confReader gathers properties from a document's elements.
type confReader struct {
	properties analyzer.Properties
	final      map[string]bool   // the properties that a later one may not override
	parts      map[string]string // of the property that is open: name, value, final
	text       strings.Builder   // of the element that is open
}

func (c *confReader) open(element xml.StartElement) {
	c.text.Reset()
	if element.Name.Local != "property" {
		return
	}
	// Hadoop takes a property's parts as attributes too.
	c.parts = map[string]string{}
	for _, attribute := range element.Attr {
		c.parts[attribute.Name.Local] = attribute.Value
	}
}

func (c *confReader) close(element string) {
	if c.parts == nil {
		return
	}
	if element != "property" {
		c.parts[element] = c.text.String()
		return
	}
	name := strings.TrimSpace(c.parts["name"])
	if name != "" && !c.final[name] {
		c.properties[name] = c.parts["value"]
		c.final[name] = strings.TrimSpace(c.parts["final"]) == "true"
	}
}

// wellFormed drops what Go's decoder refuses: the declaration, which may name another version or encoding,
// and the control characters that XML forbids but Hadoop writes, as for Hive's field separator.
func wellFormed(document string) string {
	document = strings.TrimPrefix(document, declaration.FindString(document))
	document = controlReference.ReplaceAllString(document, " ")
	return strings.Map(func(r rune) rune {
		isControl := r < ' ' && r != '\t' && r != '\n' && r != '\r'
		isNoncharacter := r == '\ufffe' || r == '\uffff'
		if isControl || isNoncharacter {
			return ' '
		}
		return r
	}, document)
}

package record

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// findKeyed returns where a JSON or logfmt record starts that has other text
// before it and none after, or else 0.
func findKeyed(text string) int {
	const maxTries = 4 // each reads the rest of the line
	head := text[:min(len(text), longestHeader)]
	if strings.IndexByte(head, '{') < 0 && strings.Count(text, "=") < 2 {
		return 0
	}
	for i, tries := 0, 0; i < len(head) && tries < maxTries; i++ {
		switch {
		case i > 0 && isJSON(text[i:]):
			object := firstValue(text[i:])
			if strings.TrimSpace(text[i+len(object):]) == "" {
				if fields := jsonFields(object); shapeOf(fields).isFull() || isRecord(fields) && !hasLevel(text[:i]) {
					return i
				}
			}
			i, tries = i+max(len(object), 1)-1, tries+1
		case text[i] == '{':
			i += max(len(labelSet.FindString(head[i:])), 1) - 1
		case i > 0 && strings.IndexByte(" \t:]|", text[i-1]) >= 0 && startsPair(head[i:]):
			if fields := logfmtFields(text[i:]); allPairs(text[i:], fields) && outweigh(fields, text[:i]) {
				return i
			}
			tries++
		}
	}
	return 0
}

func startsPair(text string) bool {
	i := 0
	for i < len(text) && (text[i] > '~' || isWordOr(text[i], ".-@#")) {
		i++
	}
	return i > 0 && i < len(text) && text[i] == '='
}

// allPairs reports whether fields, which were read from text, have no bare word.
func allPairs(text string, fields Fields) bool {
	return len(fields) > 1 && !slices.ContainsFunc(fields[:min(len(fields), 64)], func(f Field) bool {
		return f.Value == "" && !strings.Contains(text, f.Key+"=")
	})
}

// outweigh reports whether pairs are a record, and not only the fields that a
// logger put after the message in prefix.
func outweigh(pairs Fields, prefix string) bool {
	var has shape
	for i, f := range pairs {
		switch rule := ruleFor(f.Key); {
		case rule.meaning == KeyTime:
			at, _ := Calendar{}.Parse(f.Value)
			has[KeyTime] = has[KeyTime] || !at.IsZero()
		case rule.meaning == KeyLevel && knownLevel(f.Value) != "" && (!rule.vague || f.Key == "at"):
			if has[KeyLevel] = true; i == 0 && !hasLevel(prefix) {
				return true
			}
		case rule.meaning == KeyMessage:
			has[KeyMessage] = true
		}
	}
	return has[KeyLevel] && has[KeyMessage] || has.isFull() && !hasLevel(prefix)
}

// hasLevel reports whether a prefix is a logger's own header, with prose after it.
func hasLevel(prefix string) bool {
	parts, rest, _ := cutHeader(prefix)
	level, _ := findLevel(rest)
	return level != "" || parts.Get("level") != ""
}

var (
	// labelSet matches Loki's and Prometheus's {app="billing", env="prod"}.
	labelSet = header(`\{(?:[\w.]+="(?:[^"\\]|\\.)*",? ?)*\}`)
	// taggedName matches name[tag], as in sshd[812] and app[web.1].
	taggedName = regexp.MustCompile(`^([\w./@-]*)\[([^\]]*)\]:?$`)
	plainName  = regexp.MustCompile(`^[A-Za-z][\w.@-]*$`)
	// outputNames say which output a line went to, not who wrote it.
	outputNames = []string{"stdout", "stderr", "OUT", "ERR", "F", "data"}
)

// fromPrefix reads what comes before a record: a time, a level and a service, in
// any order. It keeps the rest as fields.
func (p *Parser) fromPrefix(prefix string) (r Record) {
	var words []string
	for rest := prefix; ; {
		if rest = strings.TrimLeft(rest, " \t|"); rest == "" {
			break
		}
		if labels := labelSet.FindString(rest); labels != "" {
			r.Fields, rest = append(r.Fields, outerPairs(labels)...), rest[len(labels):]
			continue
		}
		word := rest[:strings.IndexAny(rest+" ", " \t|")]
		unbracketed := strings.TrimLeft(rest, `["`)
		if parts, length := cutTime(unbracketed); length > 0 && r.Time.IsZero() {
			r.setStamp(p.resolve(parts))
			rest = strings.TrimLeft(unbracketed[length:], `]":,`)
			continue
		}
		bare := strings.Trim(word, "[]:")
		at, isEpoch := parseEpoch(bare)
		switch key, value, isPair := strings.Cut(word, "="); {
		case isEpoch && r.Time.IsZero():
			r.setStamp(at)
		case slices.Contains(outputNames, bare), strings.Trim(bare, "0123456789:.,/-") == "":
		case isLevel(bare) && r.Level == "":
			r.Level = parseLevel(bare)
		case isPair:
			r.Fields = append(r.Fields, Field{key, strings.Trim(value, `",`)})
		default:
			words = append(words, word)
		}
		rest = rest[len(word):]
	}
	if r.Service = collectorService(r.Fields, true); r.Service == "" {
		r.Service = prefixService(words, r.Level == "")
	}
	for _, f := range r.Fields {
		if f.part() == KeyLevel {
			r.Level = cmp.Or(r.Level, knownLevel(f.Value))
		}
	}
	if left := strings.Join(words, " "); left != "" && strings.Trim(left, "[]:") != r.Service {
		r.Fields = append(r.Fields, Field{"prefix", left})
	}
	return r
}

// prefixService returns the service that the words of a prefix name. A few plain
// words count only if they cannot be a logger's message.
func prefixService(words []string, plainCounts bool) string {
	const mostPlain = 3 // a namespace, a pod and a container
	for i, word := range words {
		if m := taggedName.FindStringSubmatch(word); m != nil && m[1] != "" {
			if tag := replicaSuffix.ReplaceAllString(m[2], ""); plainName.MatchString(tag) && !isHash(tag) {
				return ofContainer(streamService(m[1]), tag)
			}
			return streamService(m[1])
		}
		if pod := podService(word); pod != word && plainName.MatchString(word) {
			return ofContainer(pod, strings.Join(words[i+1:min(i+2, len(words))], ""))
		}
	}
	if len(words) > mostPlain || !plainCounts {
		return ""
	}
	for i, word := range slices.Backward(words) {
		word, _, _ = strings.Cut(strings.Trim(word, "[]():"), ":")
		if name := streamService(word); name != "" {
			if i > 0 && plainName.MatchString(words[i-1]) {
				return ofContainer(replicaSuffix.ReplaceAllString(words[i-1], ""), name)
			}
			return name
		}
	}
	return ""
}

// cutStreamName takes off what a log store puts between its time and a line of
// text: a set of labels, or a stream's name or tag if a record follows that.
func cutStreamName(message string) (name, rest string) {
	if strings.HasPrefix(message, "{") {
		name = labelSet.FindString(message[:min(len(message), longestHeader)])
		return name, strings.TrimLeft(message[len(name):], " ")
	}
	name, rest, _ = strings.Cut(message, " ")
	isTag := strings.HasSuffix(name, "]:") && taggedName.MatchString(name) && name[0] != '['
	if isTag || strings.Contains(name, "/") && streamService(name) != "" && hasHeader(rest) {
		return name, rest
	}
	return "", message
}

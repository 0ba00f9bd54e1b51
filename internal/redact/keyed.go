package redact

import "strings"

var (
	keyClosers  = setOf(quoteList + `\]`)
	bareEnds    = setOf(spaceList + "\"`&;,{")
	fieldEnds   = setOf(spaceList + `"]}`)
	tagEnds     = setOf("<>")
	gaps        = setOf(spaceList + quoteList + `\,`)
	settingEnds = setOf("\r\n\";={")
)

// hideKeyedValues hides the values of secret keys, in each syntax that gives a key a value.
func (t *text) hideKeyedValues() {
	s := t.s
	for i := 0; i < len(s); {
		next := 0
		switch s[i] {
		case '=', ':':
			next = t.pair(i, i+1)
		case '%', '\\':
			for _, equals := range [...]string{"%3D", `\u003d`} {
				if hasPrefixFold(s[i:], equals) {
					next = t.pair(i, i+len(equals))
					i += len(equals) - 1
					break
				}
			}
		case '<':
			next = t.element(i)
		case '-':
			if i == 0 || spaces[s[i-1]] || s[i-1] == '[' || quotes[s[i-1]] {
				next = t.flag(i)
			}
		case ',':
			next = t.tuple(i)
		}
		i = max(i+1, next)
	}
}

// pair reads the key before the separator s[sep:after] and the value after it.
// Like the other readers here, it returns the end of what it hid, or 0.
func (t *text) pair(sep, after int) int {
	s := t.s
	closers := backOver(s, sep, blanks)
	keyEnd := backOver(s, closers, keyClosers)
	if hasSuffixFold(s[:keyEnd], "%5D") {
		keyEnd -= len("%5D")
	}
	keyStart := backOver(s, keyEnd, keyBytes)
	key := s[keyStart:keyEnd]
	switch {
	case strings.EqualFold(key, "value"):
		key = nameBefore(s, keyStart)
	case key == "name":
		return t.formPart(after)
	}
	kind := kindOf(key)
	before := at(s, keyStart-1)
	if kind == ordinaryKey || at(s, after) == s[sep] && (s[sep] == ':' && (kind == topicKey || before == ':') || spaces[at(s, after+1)]) { // Auth::Token, token == x
		return 0
	}
	if at(s, after) == '>' && s[sep] == '=' {
		after++
	}
	start := over(s, after, blanks)
	if _, quoted := openQuote(s, over(s, start, spaces)); quoted && keyEnd < closers {
		start = over(s, start, spaces) // JSON may have the value on the next line
	}
	if at(s, start) == 'b' && at(s, start+1) == '\'' { // Python's bytes
		start++
	}
	_, quoted := openQuote(s, start)
	switch spaced := start > after; {
	case s[sep] != ':':
		if spaced && !quoted && (closers == sep && s[after-1] != '>' && !isValue(s[start:]) || isCall(s[start:]) || blanks[before] && blanks[at(s, keyStart-2)] && isMember(s[start:])) {
			return 0 // an empty value, or a line of source code in a traceback
		}
	case keyEnd < closers: // JSON, unless it is a sentence such as: read "db-password": not found
		opening := at(s, backOver(s, backOver(s, keyStart, keyClosers), spaces)-1)
		if next := at(s, start); spaced && !quoted && next != '[' && next != '{' && opening != '{' && opening != ',' && !isJSONNumber(s[start:]) {
			return 0
		}
		if digits[at(s, start)] {
			return t.hideValue(kind, start, over(s, start, keyBytes))
		}
	case before == '/' && (!spaced || !looksSecret(glance(s, start), false)) || before == ':' && !quoted && kind == topicKey: // a file, a host or an ARN
		return 0
	case spaced:
		return t.afterColon(keyStart, key, kind, start)
	case !quoted:
		return t.goField(key, kind, start)
	}
	if before == ';' && !quoted && kind == secretKey { // in a connection string, a value may have spaces
		if end := until(s, start, settingEnds); at(s, end) == ';' && strings.Contains(s[start:end], " ") {
			return t.hide(start, end)
		}
	}
	return t.value(key, kind, start)
}

// nameBefore returns the name that goes with the key "value" at i, as in {Name:PASSWORD Value:x}, or "".
func nameBefore(s string, i int) string {
	end := backOver(s, i, gaps)
	start := backOver(s, end, keyBytes)
	if b := at(s, backOver(s, start, gaps)-1); b != ':' && b != '=' {
		return ""
	}
	return s[start:end]
}

// isValue reports whether s, which follows "key= " as Println writes it, starts with neither the next key nor a sentence.
func isValue(s string) bool {
	word := glance(s, 0)
	return word != "" && !isProse(word) && (!startsWithPair(word) || startsWithRandom(word[:strings.IndexByte(word, '=')]))
}

func isCall(s string) bool { return letters[at(s, 0)] && at(s, over(s, 0, keyBytes)) == '(' }

var memberBytes = setOf(letterList + "_.")

// isMember reports whether s starts with source code such as self.token or headers["Cookie"].
func isMember(s string) bool {
	end := over(s, 0, memberBytes)
	return end > 0 && (at(s, end) == '[' && quotes[at(s, end+1)] || strings.Contains(s[:end-1], ".") && (end == len(s) || lineEnds[s[end]]))
}

func isJSONNumber(s string) bool {
	end := over(s, 0, digits)
	return end > 0 && (end == len(s) || strings.IndexByte(",}\r\n", s[end]) >= 0)
}

// value hides the value at start, which a data syntax gives to key.
func (t *text) value(key string, kind keyKind, start int) int {
	s := t.s
	if inside, ok := openQuote(s, start); ok {
		if next := at(s, inside); s[start-1] == '=' && (next == ',' || next == '}' || next == ' ') && closesString(s, inside) {
			return 0 // the end of a string around an empty value
		}
		return t.hideValue(kind, inside, closeQuote(s, inside))
	}
	if b := at(s, start); b == '[' || b == '{' {
		end := CloseBracket(s, start)
		if alphanumeric[at(s, end)] {
			end = bareEnd(s, end)
		}
		return t.hideValue(kind, start, end)
	}
	if isCookie(key) && startsWithPair(s[start:]) {
		return t.hide(start, cookiesEnd(s, start))
	}
	if end := over(s, start, letters); blankValues.has(s[start:end]) && (at(s, end) == ',' || at(s, end) == '}') {
		return 0
	}
	start = afterScheme(s, start)
	return t.hideValue(kind, start, bareEnd(s, start))
}

// closesString reports whether the quote before inside ends a string: no other follows, or the next one opens a word.
func closesString(s string, inside int) bool {
	end := closeQuote(s, inside)
	return end == len(s) || alphanumeric[at(s, over(s, end, backslash)+1)]
}

func (t *text) hideValue(kind keyKind, start, end int) int {
	if isHarmless(kind, t.s[start:end]) {
		return end
	}
	return t.hide(start, end)
}

// afterScheme skips the "Bearer " in front of credentials.
func afterScheme(s string, start int) int {
	if end := over(s, start, letters); at(s, end) == ' ' && schemes.has(s[start:end]) && !startsWithLogfmtPair(s[end+1:]) {
		return end + 1
	}
	return start
}

// bareEnd returns the end of a value with no quotes. In doubt it takes too
// much, since a password may hold any punctuation.
func bareEnd(s string, start int) int {
	for i := start; ; i++ {
		i = until(s, i, bareEnds)
		switch b := at(s, i); {
		case b == '{':
			i = CloseBracket(s, i) - 1
		case i == len(s), spaces[b], quotes[b] && !alphanumeric[at(s, i+1)], !quotes[b] && startsWithPair(s[i+1:]):
			if end := trimmed(s, start, i); end > start {
				return end
			}
			return i
		}
	}
}

var nameBytes = setOf(letterList + digitList + "_-.[]%")

func startsWithPair(s string) bool {
	end := over(s, 0, nameBytes)
	return end > 0 && at(s, end) == '='
}

// startsWithLogfmtPair tells "user=bob" from base64 with its padding.
func startsWithLogfmtPair(s string) bool {
	end := over(s, 0, keyBytes)
	return end > 0 && at(s, end) == '=' && (alphanumeric[at(s, end+1)] || at(s, end+1) == '"' && alphanumeric[at(s, end+2)])
}

func isCookie(key string) bool { return hasSuffixFold(key, "cookie") || hasSuffixFold(key, "cookies") }

// cookiesEnd returns the end of "a=b; c=d".
func cookiesEnd(s string, i int) int {
	for {
		if i = until(s, i, spaces); at(s, i-1) != ';' || at(s, i) != ' ' {
			return i
		}
		i++
	}
}

// goField hides the value in Key:value, as %+v prints a struct or a map. It
// may have spaces, and ends at the next key or the closing bracket.
func (t *text) goField(key string, kind keyKind, start int) int {
	const longestPort, mostWords = 5, 8
	s := t.s
	port := over(s, start, digits)
	isPort := port > start && port-start <= longestPort && !alphanumeric[at(s, port)] && kind == topicKey && !isUpper(key[0]) && !numberKeys.has(key)
	if isPort || kind == topicKey && strings.HasPrefix(s[start:], "//") || start == len(s) || fieldEnds[s[start]] {
		return 0
	}
	if s[start] == '[' || s[start] == '{' {
		return t.value(key, kind, start)
	}
	end := bareEnd(s, start)
	for i, words := end, 0; at(s, i) == ' ' && words < mostWords; words++ {
		next := over(s, i+1, keyBytes)
		if at(s, next) == ':' && next > i+1 && at(s, next+1) != ' ' {
			return t.hideValue(kind, start, i)
		}
		if i = until(s, i+1, fieldEnds); at(s, i) == '}' || at(s, i) == ']' {
			return t.hideValue(kind, start, i)
		}
	}
	if kind == topicKey && isLower(key[0]) && at(s, end) == ' ' && over(s, start, letters) == end && !schemes.has(s[start:end]) && !looksSecret(s[start:end], false) {
		return 0 // an error wrapped with no space: "auth:user not found"
	}
	return t.value(key, kind, start)
}

// element hides the text of <password>x</password>.
func (t *text) element(open int) int {
	s := t.s
	name := over(s, open+1, keyBytes)
	if at(s, name) == ':' {
		name = over(s, name+1, keyBytes)
	}
	kind := kindOf(s[open+1 : name])
	if kind == ordinaryKey {
		return 0
	}
	start := until(s, name, tagEnds) + 1
	if at(s, start-1) != '>' || s[start-2] == '/' {
		return 0
	}
	if strings.HasPrefix(s[start:], "<![CDATA[") {
		return t.hide(start, min(len(s), CloseBracket(s, start+len("<!"))+len(">")))
	}
	length := strings.IndexByte(s[start:], '<')
	switch {
	case length >= 0 && at(s, start+length+1) == '/':
		return t.hideValue(kind, start, start+length)
	case length < 0 && !spaces[at(s, start)] && !punctuation[at(s, start)] && !quotes[at(s, start)]: // cut off
		return t.hide(start, len(s))
	}
	return 0
}

// tuple hides the value in ["password","x"].
func (t *text) tuple(comma int) int {
	s := t.s
	keyEnd := backOver(s, comma, keyClosers)
	keyStart := backOver(s, keyEnd, keyBytes)
	opening := backOver(s, keyStart, keyClosers)
	inside, quoted := openQuote(s, over(s, comma+1, spaces))
	if b := at(s, opening-1); keyEnd == comma || opening == keyStart || !quoted || b != '[' && b != '(' {
		return 0
	}
	kind := kindOf(s[keyStart:keyEnd])
	if kind == ordinaryKey {
		return 0
	}
	end := closeQuote(s, inside)
	if after := over(s, end, backslash) + 1; after > len(s) || at(s, after) == ']' || at(s, after) == ')' {
		return t.hideValue(kind, inside, end)
	}
	return 0
}

// formPart hides the content of the part of a multipart form whose quoted name is at i.
func (t *text) formPart(i int) int {
	const endOfHeader = "\"\r\n\r\n"
	s := t.s
	inside, quoted := openQuote(s, i)
	if !quoted {
		return 0
	}
	end := over(s, inside, keyBytes)
	if start := over(s, end, backslash); strings.HasPrefix(s[start:], endOfHeader) && kindOf(s[inside:end]) != ordinaryKey {
		start += len(endOfHeader)
		return t.hide(start, until(s, start, lineEnds))
	}
	return 0
}

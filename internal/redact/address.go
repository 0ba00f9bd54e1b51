package redact

import "strings"

var (
	authorityEnds = setOf("/?#")
	segmentBytes  = setOf(letterList + digitList + "_-.~%+=:@")
	queryStarts   = setOf("?#")
	ampersand     = setOf("&")
)

// hideAddresses hides the secret parts of URLs, paths and DSNs.
func (t *text) hideAddresses() {
	s := t.s
	for start := 0; start < len(s); start++ {
		end := until(s, start, wordEnds)
		word := s[start:end]
		if !strings.Contains(word, "://") {
			t.dsn(start, end)
		}
		first := strings.IndexByte(word, '/')
		if mark := strings.IndexByte(word, '?'); first < 0 && mark > 0 && startsWithPair(word[mark+1:]) { // a URL with no scheme or path
			first = mark
		}
		if first >= 0 {
			// Go quotes a URL as it was given, so with its spaces.
			limit := end
			if at(s, start-1) == '"' && (first == 0 || strings.HasPrefix(word[max(first-1, 0):], "://")) {
				limit = max(end, closeQuote(s, start))
			}
			t.users(start, end, limit)
			if word[first] == '/' { // or else it would look for a slash in all the text before
				t.segments(start+first, end)
			}
			if !t.unescaped {
				end = max(end, t.query(start+first, end, limit))
			}
		}
		start = end
	}
}

// users hides the user and password of each URL in the word s[start:end]. A
// password with a space in it may go on to limit.
func (t *text) users(start, end, limit int) {
	s := t.s
	rejected := strings.HasSuffix(s[:start], `parse "`) // so what looks like a port may not be one
	for {
		n := strings.Index(s[start:end], "://")
		if n < 0 {
			return
		}
		web := hasSuffixFold(s[:start+n], "http") || hasSuffixFold(s[:start+n], "https")
		start += n + len("://")
		rest, _, _ := strings.Cut(s[start:limit], "://")
		authority := rest[:min(until(rest, 0, authorityEnds), end-start)]
		_, port, hasColon := strings.Cut(authority, ":")
		user := strings.LastIndexByte(authority, '@')
		if user < 0 || !web {
			// A password that is not escaped may hold "/", "?" or "#".
			isPort := digits[at(port, 0)] && !letters[at(port, over(port, 0, digits))]
			if hasColon && authority[0] != '[' && (!isPort || rejected || user >= 0) {
				if user >= 0 {
					rest, _, _ = strings.Cut(rest[:min(len(rest), end-start)], "?")
				}
				user = max(user, strings.LastIndexByte(rest, '@'))
				// The "@" may have been cut off, by our caller or at a "#" by url.Parse.
				if user < 0 && port != "" && (rejected && !isNumber(port) || !isPort && start+len(authority) == len(s)) {
					user = len(authority)
				}
			}
		}
		t.hide(start, start+user)
	}
}

// dsn hides the password in user:password@tcp(host) or user:password@host:port. With only
// a host it may be a field with an email address, so the password must look like one.
func (t *text) dsn(start, end int) {
	word := t.s[start:end]
	colon, sign := strings.IndexByte(word, ':'), strings.LastIndexByte(word, '@')
	if 0 < sign && sign < colon && strings.Count(word[:sign], "/") == 1 { // user/password@host:port
		colon = strings.IndexByte(word, '/')
	}
	if colon <= 0 || sign < colon {
		return
	}
	name := over(word, sign+1, keyBytes)
	host, password := word[sign+1:name], word[colon+1:sign]
	isIP := isPlace(host)
	version := !isIP && (digits[at(host, 0)] || at(host, 0) == 'v' && digits[at(host, 1)]) // of a module, in a stack
	switch next := at(word, name); {
	case host == "sha256": // an image's digest
	case next == '(', next == '[' && host == "",
		next == '/' && !version && at(password, 0) != '/',
		next == ':' && digits[at(word, name+1)],
		host != "" && !version && looksSecret(password, isIP || !strings.Contains(host, ".")):
		t.hide(start+colon+1, start+sign)
	}
}

// segments hides the long random segments of the path s[start:end], unless it is a file's.
func (t *text) segments(start, end int) {
	s := t.s[:until(t.s[:end], start, queryStarts)]
	if strings.HasPrefix(s[start:], "//") && !strings.HasSuffix(s[:start], "file:") {
		start = until(s, start+len("//"), slash)
	} else if isFile(s, start) {
		return
	}
	for ; start < len(s); start = until(s, start+1, slash) {
		if stop := trimmed(s, start+1, over(s, start+1, segmentBytes)); isSecretSegment(s[start+1 : stop]) {
			t.hide(start+1, stop)
		}
	}
}

// isFile reports whether the path that ends s, and has its first slash at start, is a
// file's. It is if it has an extension or is relative, unless a method or a host comes first.
func isFile(s string, start int) bool {
	if at(s, start-1) == ' ' && methods.has(s[backOver(s, start-1, letters):start-1]) && isUpper(s[start-2]) {
		return false
	}
	first, last := s[backOver(s, start, keyBytes):start], s[backUntil(s, len(s), slash):]
	return strings.Contains(strings.TrimRight(last, "."), ".") || first != "" && strings.IndexByte(first, '.') <= 0
}

// query hides the values in the query of the URL whose path starts at start, or
// in a fragment that has parameters. It returns the end of what it read.
func (t *text) query(start, end, limit int) int {
	s := t.s
	mark := until(s[:end], start, queryStarts)
	if mark+1 >= end || s[mark] == '#' && !strings.Contains(s[mark:end], "=") {
		return 0
	}
	if limit == end && at(s, end) != '"' || at(s, limit-1) == '\\' {
		limit = trimmed(s, mark, limit)
	}
	s = s[:limit]
	for i := mark + 1; i < limit; i++ {
		stop := until(s, i, ampersand)
		// A parameter with no value may itself be the secret.
		if name := over(s, i, nameBytes); at(s, name) == '=' && name+1 < stop && s[name+1] != '=' {
			i = name + 1
		} else if at(s, name) == '=' && randomBytes(s[i:name]) == 0 {
			i = stop
		}
		i = t.hide(i, stop)
	}
	return limit
}

package redact

import "strings"

// afterColon judges "key: value", which is a header, YAML or a wrapped error.
func (t *text) afterColon(keyStart int, key string, kind keyKind, start int) int {
	s := t.s
	// A sentence would not spell it api_token, X-Auth-Token or authToken.
	if strings.ContainsAny(key, "_-") || isLower(key[0]) && partEnd(key, 0) < len(key) && !strings.Contains(key, ".") {
		kind = secretKey
	}
	before := at(s, backOver(s, keyStart, blanks)-1)
	indented := before == '\n' && blanks[s[keyStart-1]]
	inData := before == '{' || before == ',' || indented
	if inside, ok := openQuote(s, start); ok {
		if kind == secretKey || inData || looksSecret(glance(s, inside), true) {
			return t.value(key, kind, start)
		}
		return 0
	}
	if b := at(s, start); (b == '[' || b == '{') && (kind == secretKey || inData) && !isCode(s[start:]) || isCookie(key) && startsWithPair(s[start:]) {
		return t.value(key, kind, start)
	}
	if credentials := afterScheme(s, start); credentials > start {
		if word := glance(s, credentials); proseWords.has(word) || !hasSuffixFold(key, "authorization") && !looksSecret(word, true) {
			return 0
		}
		return t.value(key, kind, start)
	}
	word := glance(s, start)
	end := start + len(word)
	inSentence := !inData && before != 0 && before != '\n' // elsewhere "unbreakable" is a password
	if isNextKey(s[start:]) || isCode(s[start:]) || isProseWord(word) || inSentence && isProse(word) {
		return 0
	}
	// A value stands alone, while the first word of a wrapped error has more after it.
	rest := s[over(s, end, blanks):]
	last := !blanks[at(s, end)] || rest == "" || lineEnds[rest[0]] || rest[0] == '}' || startsWithPair(rest) || isUpper(key[0]) && isUpper(rest[0]) && isNextKey(rest)
	isHeader := strings.HasSuffix(key, "Authorization")
	isScheme := isUpper(at(s, start)) && (looksSecret(glance(s, end+1), isHeader) || startsWithPair(rest) && (isHeader || startsWithQuotedPair(rest)))
	switch {
	case isHeader && last || hasSuffixFold(key, "authorization") && isScheme:
		return t.hideValue(kind, start, headerEnd(s, start)) // a scheme of its own, with any parameters
	case indented && kind == secretKey && !isPlace(word): // YAML
		return t.hideValue(kind, start, trimmed(s, start, until(s, start, lineEnds)))
	case letters[before] && !isNumberKey(key) && (kind == topicKey && isName(word) || isNumber(word) && len(word) == len("401")):
		return 0
	case startsWithLogfmtPair(word) && looksSecret(word, false): // t=1,v1=4bf92f35
		return t.hide(start, trimmed(s, start, until(s, start, wordEnds)))
	case looksSecret(word, last || kind == secretKey) || last && (kind == secretKey || inData && before != ',') && !isPlace(word):
		return t.hideValue(kind, start, bareEnd(s, start))
	}
	return 0
}

func startsWithQuotedPair(s string) bool {
	_, quoted := openQuote(s, over(s, 0, nameBytes)+len("="))
	return quoted
}

var headerEnds = setOf("\r\n\"'")

// headerEnd returns the end of a header's value, which may have quoted parameters and may itself be in quotes.
func headerEnd(s string, i int) int {
	for {
		if i = until(s, i, headerEnds); at(s, i) != '"' || s[backOver(s, i, backslash)-1] != '=' || !tokenBytes[at(s, i+1)] && at(s, i+1) != '/' {
			return i
		}
		i = min(len(s), over(s, closeQuote(s, i+1), backslash)+1)
	}
}

// isProse reports whether word belongs to a sentence about a secret, as "invalid_grant", "throttled" and "TimeoutError" do.
func isProse(word string) bool {
	const shortest = 7
	if first, _, _ := strings.Cut(word, "_"); proseWords.has(first) {
		return isProseWord(word)
	}
	isVerdict := len(word) >= shortest && over(word, 0, flagBytes) == len(word) && (strings.HasSuffix(word, "ed") || strings.HasSuffix(word, "able"))
	return (isVerdict || strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception")) && randomBytes(word) == 0
}

// isProseWord is [isProse] without the guesses from a word's ending.
func isProseWord(word string) bool {
	first, _, _ := strings.Cut(word, "_")
	return proseWords.has(first) && !looksSecret(word, true)
}

func isNumberKey(key string) bool { return numberKeys.has(key[backOver(key, len(key), letters):]) }

// isName reports whether word has several parts of which none is random or a long number, as prod/db-v2 has.
func isName(word string) bool {
	const longestNumber = 5
	return strings.ContainsAny(word, "-./=") && randomBytes(word) == 0 && len(word)-backOver(word, len(word), digits) <= longestNumber
}

// glance returns the word at s[i], or enough of a long one to judge it by.
func glance(s string, i int) string {
	const enough = 128
	s = s[min(i, len(s)):min(i+enough, len(s))]
	return s[:trimmed(s, 0, until(s, 0, wordEnds))]
}

// isNextKey reports whether s starts with the next link of a wrapped error, as
// "oauth2: " is, or with the next field of a struct.
func isNextKey(s string) bool {
	const longest = 64
	s = s[:min(len(s), longest)]
	end := until(s, 0, colonOrSpace)
	if at(s, end) != ':' || !letters[s[0]] || randomBytes(s[:end]) >= leastRandom {
		return false
	}
	return spaces[at(s, end+1)] || isUpper(s[0]) && over(s, 0, letters) == end
}

// isCode reports whether s starts with an error's code, as in "[3] " or "code=401".
func isCode(s string) bool {
	end := over(s, 1, digits)
	return at(s, 0) == '[' && end > 1 && strings.HasPrefix(s[end:], "] ") || hasPrefixFold(s, "code=") || hasPrefixFold(s, "status=")
}

var colonOrSpace = setOf(":" + spaceList)

func isPlace(word string) bool {
	return strings.HasPrefix(word, "/") && randomBytes(word) < leastRandom || strings.HasPrefix(word, "./") || strings.Contains(word, "://") ||
		strings.Count(word, ".") == 3 && over(word, 0, portBytes) == len(word)
}

var constantBytes = setOf("ABCDEFGHIJKLMNOPQRSTUVWXYZ_-" + digitList)

// isConstant reports whether word is a name such as STRIPE_KEY_V2 or SCRAM-SHA-256.
func isConstant(word string) bool {
	return over(word, 0, constantBytes) == len(word) && strings.ContainsAny(word, "_-") && over(word, 0, letters) > 2 && randomBytes(word) == 0
}

// looksSecret judges a word that follows a secret word in a sentence. If
// suspect, it is enough that the word has a digit, as "hunter2" has.
func looksSecret(word string, suspect bool) bool {
	const shortest, shortestRandom = 6, 8
	if len(word) < shortest || isPlace(word) || isCall(word) || isConstant(word) {
		return false
	}
	hasDigit := until(word, 0, digits) < len(word)
	random := randomBytes(word)
	return suspect && hasDigit || len(word) >= shortestRandom && (random*2 >= len(word) && (hasDigit || random >= 12) || isUUID(word))
}

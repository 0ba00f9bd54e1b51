package redact

import (
	"slices"
	"strings"
)

// keyPrefixes start the keys that well-known services issue.
var keyPrefixes = [...]string{
	"sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "sk-", // Stripe, OpenAI, Anthropic
	"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", // GitHub, GitLab
	"xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-", // Slack
	"AKIA", "ASIA", "AIza", "ya29.", "GOCSPX-", // AWS, Google
	"SG.", "npm_", "pypi-", "hf_", "hvs.", "shpat_", "dop_v1_", "glsa_", "dckr_pat_",
	"eyJ", // `{"` in base64, as a JSON Web Token starts
}

var (
	credentialBytes = setOf(letterList + digitList + "_-.~+/=%:|")
	separators      = setOf(quoteList + ` \:=()[]_`)
	encodedBytes    = setOf(letterList + digitList + "_-.+/")
	prefixStarts    = func() *set {
		var s set
		for _, prefix := range keyPrefixes {
			s[prefix[0]] = true
		}
		return &s
	}()
)

// hideTokens hides what is secret by its own look, or by the word before it.
func (t *text) hideTokens() {
	s := t.s
	for i := until(s, 0, alphanumeric); i < len(s); i = until(s, i, alphanumeric) {
		if b := at(s, i-1); b == '%' && hexDigits[s[i]] && hexDigits[at(s, i+1)] {
			i += 2 // an escape is no part of the word after it
		} else if b == '\\' && strings.IndexByte("nrt", s[i]) >= 0 {
			i++
		}
		end := over(s, i, alphanumeric)
		next := t.knownKey(i)
		switch word := s[i:end]; {
		case word == "BEGIN":
			next = t.privateKey(end)
		case strings.EqualFold(word, "bearer"), word == "Basic":
			next = t.credentials(word, end)
		case strings.EqualFold(word, "password"), strings.EqualFold(word, "passphrase"), strings.EqualFold(word, "by") && hasSuffixFold(s[:i], "identified "):
			next = t.statedPassword(end)
		}
		i = max(end, next)
	}
}

// statedPassword hides what follows "password" or "password is" at i, in SQL or a sentence, if it is quoted or is no word.
func (t *text) statedPassword(i int) int {
	s := t.s
	start := over(s, i, blanks)
	if start == i {
		return 0
	}
	if end := over(s, start, letters); at(s, end) == ' ' && linkWords.has(s[start:end]) {
		start = end + 1
	}
	if inside, ok := openQuote(s, start); ok && (s[inside-1] != '"' || !gaps[at(s, inside)]) { // or else it ends the string around the sentence
		return t.hide(inside, closeQuote(s, inside))
	}
	if word := glance(s, start); looksSecret(word, true) && !isName(word) && !startsWithPair(word) && !isNextKey(s[start:]) && alphanumeric[word[0]] {
		return t.hide(start, trimmed(s, start, until(s, start, wordEnds)))
	}
	return 0
}

// hideRandomValues hides each long random word that follows the name of a secret, whatever punctuation is between them.
func (t *text) hideRandomValues() {
	s := t.s
	last := -1 // the end of the last one, as a list may have more
	for i := until(s, 0, encodedBytes); i < len(s); i = until(s, i, encodedBytes) {
		end := over(s, i, encodedBytes)
		if end-i >= shortestSegment && (backOver(s, i, gaps) == last && at(s, end) != '=' || endsInKeyName(s[:i])) && startsWithRandom(s[i:]) {
			end = over(s, i, credentialBytes)
			last = t.hide(i, trimmed(s, i, end))
		}
		i = end
	}
}

// endsInKeyName reports whether s ends in the name of a secret and any link words, as "API key provided: " and "token_b64=" do.
func endsInKeyName(s string) bool {
	const mostWords = 3
	for range mostWords {
		end := backOver(s, len(s), separators)
		start := backOver(s, end, alphanumeric)
		word, key := s[start:end], s[backOver(s, end, keyBytes):end]
		switch {
		case word == "" || at(s, end-len(key)-1) == '/' && at(s, end) != '=':
			return false
		case kindOf(strings.TrimSuffix(key, "s")) != ordinaryKey || kindOf(key) != ordinaryKey || mayNameKey(key):
			return true
		case strings.EqualFold(key, "key"):
			return at(s, start-1) == ' ' && keyOwners.has(s[backOver(s, start-1, letters):start-1])
		case !linkWords.has(word):
			return false
		}
		s = s[:start]
	}
	return false
}

// knownKey hides the key at start, if it has one of keyPrefixes.
func (t *text) knownKey(start int) int {
	const shortest = 16
	s := t.s
	if !prefixStarts[at(s, start)] {
		return 0
	}
	for _, prefix := range keyPrefixes {
		if !strings.HasPrefix(s[start:], prefix) {
			continue
		}
		rest := glance(s, start+len(prefix))
		rest = rest[:over(rest, 0, keyBytes)]
		cut := start+len(prefix)+len(rest) == len(s)
		// A short prefix also starts names, such as npm_config_cache.
		sure := len(prefix) > len("hvs.") || prefix[0] == 'g' || prefix == "AKIA" || prefix == "eyJ"
		if random := randomBytes(rest); random >= shortest-4 || len(rest) >= shortest && sure || cut && (random > 0 || sure && rest != "") {
			return t.hide(start, trimmed(s, start, over(s, start, keyBytes)))
		}
	}
	return 0
}

// privateKey hides a PEM block's content, if the "BEGIN" that ends at i is a private key's.
func (t *text) privateKey(i int) int {
	const longestLabel = 40
	s := t.s
	label, _, ok := strings.Cut(s[i:min(len(s), i+longestLabel)], "-----")
	if !ok || !strings.Contains(label, "PRIVATE KEY") {
		return 0
	}
	start := i + len(label) + len("-----")
	content, _, _ := strings.Cut(s[start:], "-----END")
	return t.hide(start, start+len(content))
}

// credentials hides what follows "Bearer" or "Basic", unless it is the rest of a sentence.
func (t *text) credentials(scheme string, i int) int {
	const shortest = 8
	s := t.s
	start := over(s, i, blanks)
	if strings.HasPrefix(s[i:], "%20") {
		start += len("%20")
	} else if at(s, i) == '+' {
		start++
	}
	word := glance(s, start)
	word = word[:over(word, 0, credentialBytes)]
	if start == i || startsWithLogfmtPair(word) || isProse(strings.TrimSuffix(word, "=")) {
		return 0
	}
	secret := len(word) >= shortest && randomBytes(word)*2 >= len(word)
	if scheme != "Basic" {
		secret = secret || looksSecret(word, true) || len(word) >= shortest && at(s, start+len(word)) != ' ' && !isNextKey(s[start:])
	}
	if !secret {
		return 0
	}
	return t.hide(start, trimmed(s, start, over(s, start, credentialBytes)))
}

// startsWithRandom reports whether the first word of s is long and random. Base64 may have slashes, but is more random than a path.
func startsWithRandom(s string) bool {
	word := glance(s, 0)
	word = word[:over(word, 0, encodedBytes)]
	return isSecretSegment(word[:over(word, 0, keyBytes)]) || isSecretSegment(word) && randomBytes(word)*4 >= len(word)*3
}

// beforeInput are the words after which parsers quote their input, which may be anything.
var beforeInput = [...]string{
	"Atoi: parsing ", "Int: parsing ", "Uint: parsing ", "Float: parsing ", "Bool: parsing ", "Complex: parsing ",
	"parsing time ", "cannot parse ", "extra text: ", "invalid duration ", "in duration ", "ParseAddr(", "ParsePrefix(",
	"invalid port ", "invalid URL escape ", "invalid header field value ", "missing colon: ", "binary metadata ",
	"invalid value ", "unknown unit ", "type string (", "type []uint8 (",
	"malformed HTTP response ", "malformed HTTP request ", "malformed HTTP status code ", "malformed HTTP version ",
}

func introducesInput(s string) bool {
	if before, ok := strings.CutSuffix(s, ": "); ok && strings.HasSuffix(before[:backOver(before, len(before), letters)], "input syntax for type ") {
		return true // PostgreSQL
	}
	return slices.ContainsFunc(beforeInput[:], func(words string) bool { return strings.HasSuffix(s, words) })
}

// beforeLine are the words after which net/textproto prints a whole header line.
var beforeLine = [...]string{"malformed MIME header line: ", "malformed MIME header initial line: "}

func (t *text) hideQuotedInput() {
	s := t.s
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\'', '`': // after other words, these quote a field's name
			if strings.HasSuffix(s[:i], "converting ") || strings.HasSuffix(s[:i], "unmarshal !!str ") {
				i = t.hide(i+1, closeQuote(s, i+1))
			}
		case '"':
			if introducesInput(s[:backOver(s, i, backslash)]) {
				i = t.hide(i+1, closeQuote(s, i+1))
			}
		case 'm':
			for _, words := range beforeLine {
				if strings.HasPrefix(s[i:], words) {
					i = t.hide(i+len(words), until(s, i, lineEnds))
					break
				}
			}
		}
	}
}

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
	separators      = setOf(" :=")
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
		case strings.EqualFold(word, "password"), strings.EqualFold(word, "by") && hasSuffixFold(s[:i], "identified "):
			if start := over(s, end, blanks); start > end && at(s, start) == '\'' { // SQL
				next = t.hide(start+1, closeQuote(s, start+1))
			}
		}
		if b := at(s, end); (b == ' ' || b == ':') && endsInKeyName(s[:end], i) {
			start := end
			if strings.HasPrefix(s[end:], " provided") {
				start += len(" provided")
			}
			if start = over(s, start, separators); blanks[s[start-1]] {
				next = max(next, t.randomWord(start))
			}
		}
		i = max(end, next)
	}
}

// endsInKeyName reports whether s, whose last word starts at i, ends in words such as "token" and "API key".
func endsInKeyName(s string, i int) bool {
	if strings.EqualFold(s[i:], "key") && at(s, i-1) == ' ' {
		return keyOwners.has(s[backOver(s, i-1, letters) : i-1])
	}
	return hasSuffixFold(s, "token") || strings.EqualFold(s[i:], "secret")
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
	if start == i || startsWithLogfmtPair(word) || proseWords.has(strings.TrimSuffix(word, "=")) {
		return 0
	}
	secret := len(word) >= shortest && randomBytes(word)*2 >= len(word)
	if scheme != "Basic" {
		secret = secret || looksSecret(word, true) || len(word) >= shortest && at(s, start+len(word)) != ' '
	}
	if !secret {
		return 0
	}
	return t.hide(start, trimmed(s, start, over(s, start, credentialBytes)))
}

// randomWord hides the word at start, which follows what may be the name of a key, if it is long and random.
func (t *text) randomWord(start int) int {
	s := t.s
	if inside, ok := openQuote(s, start); ok {
		start = inside
	}
	if !startsWithRandom(s[start:]) {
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

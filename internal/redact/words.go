package redact

import "strings"

// A keyKind says how sure a key makes us that its value is secret.
type keyKind int

const (
	ordinaryKey keyKind = iota
	// A topicKey also names what an error is about, as in "invalid token: expired".
	topicKey
	// A secretKey's value may be any word.
	secretKey
)

// keyEndings are the words that a secret key ends in, in any case and with any
// separators. A short one must be a whole word, so that "bypass" is no "pass".
var keyEndings = func() map[string]keyKind {
	kinds := map[string]keyKind{}
	for kind, words := range map[keyKind]string{
		secretKey: `password passwords passwd passphrase passcode pwd pw passwordhash passworddigest passwordconfirm passwordconfirmation
			apikey apikeys accesskey authkey privatekey secretkey signingkey encryptionkey licensekey accountkey masterkey
			appkey clientkey consumerkey sharedkey sessionkey subscriptionkey hmackey
			secretkeybase secretstring secretvalue tokenvalue tokenstring
			accesstokens refreshtokens authtokens apitokens sessionid sessid cardnumber accountnumber connectionstring
			cvv cvc ssn`,
		topicKey: `token secret secrets credential credentials creds authorization authorizationheader authheader cookie cookies
			signature session bearer pass auth jwt otp sig pin dsn`,
	} {
		for word := range strings.FieldsSeq(words) {
			kinds[word] = kind
		}
	}
	return kinds
}()

func kindOf(key string) keyKind {
	const longestEnding, shortWord = 20, 4
	var folded [longestEnding]byte
	n, kind := 0, ordinaryKey
	for i := backUntil(key, len(key), letters) - 1; i >= 0 && n < longestEnding; i-- {
		if !alphanumeric[key[i]] {
			continue
		}
		n++
		folded[longestEnding-n] = key[i] | 0x20
		startsWord := !letters[at(key, i-1)] || isUpper(key[i]) && (isLower(key[i-1]) || isLower(at(key, i+1)))
		if n > shortWord || startsWord {
			kind = max(kind, keyEndings[string(folded[longestEnding-n:])])
		}
	}
	return kind
}

// mayNameKey reports whether key is one such as stripe_key, whose value is secret
// if it is long and random. The keys that data is stored or sent under are not.
func mayNameKey(key string) bool {
	start := len(key) - len("key")
	if !hasSuffixFold(key, "key") || letters[at(key, start-1)] && (isLower(key[start]) || isUpper(key[start-1])) {
		return false
	}
	end := backUntil(key, start, alphanumeric)
	first := backOver(key, end, alphanumeric)
	for next := first; next < end; next = partEnd(key[:end], next) {
		if !digits[key[next]] {
			first = next
		}
	}
	return end > 0 && !dataKeys.has(key[first:end])
}

// IsSecretKey reports whether the value of a field with this key is secret. The
// key ends in a secret word, as "db.password" does and "token_count" does not,
// or it is nested in a group of secrets, as "cookies.sid" is.
func IsSecretKey(key string) bool {
	for part := range strings.SplitSeq(key, ".") {
		if kindOf(part) == secretKey {
			return true
		}
	}
	for _, group := range [...]string{"credentials.", "secrets.", "cookies.", "cookie."} {
		for i := range len(key) {
			if key[i]|0x20 == group[0] && hasPrefixFold(key[i:], group) {
				return true
			}
		}
	}
	return kindOf(key) != ordinaryKey
}

// IsSecret reports whether a field's whole value must be hidden. Its key is
// secret, and the value says more than that there is none, as "null" does.
func IsSecret(key, value string) bool {
	return IsSecretKey(key) && !isHarmless(kindOf(key), value) || mayNameKey(key) && startsWithRandom(value)
}

func isHarmless(kind keyKind, value string) bool {
	const shortestPIN = 4
	return blankValues.has(value) || kind == topicKey && (proseWords.has(value) || isNumber(value) && len(value) < shortestPIN) || isComplaint(value)
}

// isComplaint reports whether value is what a validator says of a field, as in {"password":["is too short"]}.
func isComplaint(value string) bool {
	value = strings.TrimLeft(value, `["\`)
	for _, words := range [...]string{"is required", "is invalid", "is too ", "must be ", "must not ", "must contain ", "cannot be ", "can't be ", "this field "} {
		if hasPrefixFold(value, words) {
			return !strings.ContainsAny(value, "=:<\n") // so it holds no other key
		}
	}
	return false
}

// A vocabulary is a set of short words, in lower case.
type vocabulary map[string]bool

func vocabularyOf(words string) vocabulary {
	v := vocabulary{}
	for word := range strings.FieldsSeq(words) {
		v[word] = true
	}
	return v
}

// has looks word up in any case, without allocating.
func (v vocabulary) has(word string) bool {
	var lower [16]byte
	if len(word) > len(lower) {
		return false
	}
	for i := range len(word) {
		if lower[i] = word[i]; isUpper(word[i]) {
			lower[i] |= 0x20
		}
	}
	return v[string(lower[:len(word)])]
}

var (
	// blankValues say that there is no value, or that it is already hidden.
	blankValues = vocabularyOf(`null nil <nil> none undefined true false yes no 0 1 - ? [] {} $1 $2 $3 $4 $5 $6 $7 $8 $9
		redacted [redacted] <redacted> [masked] [filtered] *** **** ***** ****** ******** xxxxx`)

	// proseWords follow a secret word in a sentence about it.
	proseWords = vocabularyOf(`and are as at but by can cannot for from has if in is must not of on or should the to too was with
		absent bad blank canceled cancelled closed denied disabled empty enabled eof error expired failed failure forbidden
		incorrect invalid malformed mismatch missing ok present refused rejected required revoked success timeout
		unauthenticated unauthorized unavailable unknown unset unsupported valid wrong
		aborted interrupt interrupted killed locked sealed terminated sigabrt sighup sigint sigkill sigsegv sigterm
		argument auth authentication authorization basic bearer challenge credential credentials flag format header
		option prefix provided realm scheme token tokens validation value`)

	// linkWords may stand between the name of a secret and its value.
	linkWords = vocabularyOf(`is was provided header value mismatch got b64 base64 hex pem raw`)

	// numberKeys have numbers for secrets, so that "pin:1234" is no host and port, and "cvv: 401" no status.
	numberKeys = vocabularyOf(`pin otp cvv cvc`)

	// keyOwners come before "key" in a sentence about a secret one.
	keyOwners = vocabularyOf(`access api encryption license private secret signing`)

	// dataKeys come before "key" in the name of one that identifies data.
	dataKeys = vocabularyOf(`blob bucket business cache correlation dedup dedupe deduplication entity event file foreign group hash
		idempotence idempotency index item job kafka limit lock lookup map message msg object order ordering partition primary
		pub public range record redis request routing row s3 shard sort storage task unique`)

	// methods come before a URL's path in a request line.
	methods = vocabularyOf(`get head post put patch delete options`)

	// schemes come before the credentials in an Authorization header.
	schemes = vocabularyOf(`bearer basic token negotiate ntlm apikey dpop`)
)

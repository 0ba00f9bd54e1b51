package redact_test

import (
	"encoding/base64"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/corrid/corrid/internal/redact"
)

const (
	hex    = "0123456789abcdef"
	base32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	base36 = hex + "ghijklmnopqrstuvwxyz"
	base62 = base36 + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func key(rng *rand.Rand, alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(b)
}

var marked = regexp.MustCompile(`(?s)«.*?»`)

func wantHidden(t *testing.T, row string) {
	t.Helper()
	text, want := strings.NewReplacer("«", "", "»", "").Replace(row), marked.ReplaceAllString(row, redact.Marker)
	if got := redact.Text(text); got != want {
		t.Errorf("%s\n got %s\nwant %s", text, got, want)
	}
	if again := redact.Text(want); again != want {
		t.Errorf("%s\nchanges again, to %s", want, again)
	}
}

func TestSecretsAreHiddenAndNothingElse(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, row := range secrets {
		wantHidden(t, strings.ReplaceAll(row, "§", key(rng, base62, 32)))
	}
}

func TestKeysAreHiddenByTheirLook(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	encode := func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }
	keys := []string{"AKIA" + key(rng, base32, 16), encode(`{"alg":"HS256"}`) + "." + encode(`{"sub":"1"}`) + "." + key(rng, base62, 43)}
	for _, prefix := range []string{"sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-12-34-", "sk-proj-", "AIza", "SG.", "npm_"} {
		keys = append(keys, prefix+key(rng, base62, 36))
	}
	for _, k := range keys {
		for _, row := range []string{"«§»", "refused «§».", `["«§»"]`, `a\n«§» b`, "a%20«§» b"} {
			wantHidden(t, strings.ReplaceAll(row, "§", k))
		}
		wantHidden(t, "refused «"+k[:18]+"»")
	}
	begin, end := "-----BEGIN RSA "+"PRIVATE KEY-----", "-----END RSA "+"PRIVATE KEY-----"
	wantHidden(t, begin+"«\n"+key(rng, base62, 64)+"\n»"+end+" kept")
	wantHidden(t, begin+"«\n"+key(rng, base62, 9)+"»")
}

func TestOrdinaryTextIsKeptAndNotCopied(t *testing.T) {
	for _, text := range append(ordinary, ordinaryPaths...) {
		if got := redact.Text(text); got != text {
			t.Errorf("%s\n got %s", text, got)
		} else if testing.AllocsPerRun(20, func() { redact.Text(text) }) > 0 {
			t.Errorf("%s allocates", text)
		}
	}
	for _, path := range ordinaryPaths {
		if got := redact.Path(path); got != path || testing.AllocsPerRun(20, func() { redact.Path(path) }) > 0 {
			t.Errorf("Path(%q) = %q, or it allocates", path, got)
		}
	}
}

// A random token can spell words by chance, so a few in a thousand are missed.
func TestPathHidesRandomSegments(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, kind := range []struct {
		alphabet string
		length   int
	}{{hex, 32}, {hex, 64}, {base32, 32}, {base36, 32}, {base62, 24}, {base62, 32}, {base62 + "-_", 43}, {base62 + "-_", 68}} {
		missed := 0
		for range 2000 {
			if redact.Path("/hooks/"+key(rng, kind.alphabet, kind.length)+"/send") != "/hooks/REDACTED/send" {
				missed++
			}
		}
		if missed > 4 {
			t.Errorf("%d of 2,000 tokens of %d characters from %s are kept", missed, kind.length, kind.alphabet)
		}
	}
}

func TestIsSecretKey(t *testing.T) {
	for want, keys := range map[bool]string{
		true: `password db.Passwd X-Api-Key http.headers.Authorization headers.authorization.0 client_secret accessToken Set-Cookie
			db_pass dbPass APIKey session_id password.old api_key.v JSESSIONID card_number credentials.user req.cookies.sid access_tokens auth DBPass`,
		false: `token_count max_tokens signature_valid bypass author compass cache_key key auth.user token.expires_at spin
			correlation_id trace_id hop_id causation_id span_id request_id idempotency_key error 1 _`,
	} {
		for key := range strings.FieldsSeq(keys) {
			if redact.IsSecretKey(key) != want {
				t.Errorf("IsSecretKey(%q) is not %v", key, want)
			}
		}
	}
}

// repeats would each make a careless pass read the rest of the text again and again.
var repeats = []string{
	"token=", "token:", "token: ", "token: a:", "password='", `password=" `, `"token",`, `["token","`, "<token>", "<token ", "a://", "a://b:c ", `"a://b:c `,
	`\"/a `, "/a?", "/", "sk-", "Bearer ", "bearer+", "BEGIN ", " -", `\`, "a", "%3D", "token%3D", "token = a", "a:b@", ",", `"`, " ", "auth:1 ", "cookie:a ",
	"token=null,", "token=a,b", "token=[", `token=\"`, "token ", "Authorization: ", `cannot parse "`, ":", "]:", "%5D=",
	"%22", "&quot;", "&", " -u -p", "a_key=", "token%3D%22", ";password:a ", "value:", `name="`, `"-p" `, "password is ", "a?b", "is_", "\n token: a",
	`Authorization: A b="`, "a?b=c ",
}

// BenchmarkText's MB/s is the same at both sizes, as the work is linear.
func BenchmarkText(b *testing.B) {
	for _, unit := range append(repeats, strings.Join(ordinary, "\n")) {
		for name, size := range map[string]int{"20kB": 20e3, "200kB": 200e3} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(unit[:min(len(unit), 16)]+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					redact.Text(text)
				}
			})
		}
	}
}

func BenchmarkPath(b *testing.B) {
	for _, path := range ordinaryPaths[2:4] {
		b.Run(path, func(b *testing.B) {
			for b.Loop() {
				redact.Path(path)
			}
		})
	}
}

// A caller may cut a text anywhere, and a sender may too.
func TestNoPartOfATextPanics(t *testing.T) {
	for _, row := range slices.Concat(secrets, ordinary) {
		text := strings.NewReplacer("«", "", "»", "").Replace(row)
		for i := range len(text) {
			for _, part := range []string{text[:i], text[i:], text[:i] + "…"} {
				if same := redact.Replace(part, func(secret string) string { return secret }); same != part {
					t.Errorf("the parts of %q make %q", part, same)
				}
			}
		}
	}
}

func FuzzText(f *testing.F) {
	for _, rows := range [][]string{secrets, ordinary, repeats} {
		for _, row := range rows {
			f.Add(strings.NewReplacer("«", "", "»", "").Replace(row))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if same := redact.Replace(text, func(secret string) string { return secret }); same != text {
			t.Errorf("the parts of %q make %q", text, same)
		}
		if got := redact.Text(text + "\n password=hunter2"); strings.HasSuffix(got, "hunter2") {
			t.Errorf("the password shows after %q", text)
		}
		if got := redact.Path(text); strings.Count(got, "/") != strings.Count(text, "/") {
			t.Errorf("Path(%q) = %q", text, got)
		}
		redact.IsSecretKey(text)
	})
}

package sqlcomment_test

import (
	"context"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/internal/idtext"
	"github.com/corrid/corrid/sqlcomment"
)

var withID = correlationtest.Context

func TestAddPlacesTheComment(t *testing.T) {
	ctx := withID(t, "a")
	// § marks where the comment goes.
	for _, marked := range []string{
		"SELECT 1§",
		"select*from t§",
		"SELECT 1§;",
		"\r\n\tSELECT 1§ ; ;\r\n",
		"SELECT ';'§",
		"SELECT 1§; -- why",
		"SELECT 1§;--don't; \r\n;\n",
		"SELECT a[1] FROM t WHERE b = $1 AND c = 'it''s; d'§ ; /* why; */ # why",
		`SELECT 'a\\', $$b$$, c #> d§; -- why`,
		"-- a; b\nSELECT 1; -- why\nSELECT 2§; /*action='a'*/",
		"SELECT 'a; -- b'§",
		"SELECT 1 /* a; -- b */ FROM t§",
		"SELECT 1 /* a; -- b */ + 2 -- /* c */§",
		"SELECT [a; -- b]§",
		// Databases disagree on whether these semicolons are in a string or a comment.
		`SELECT 'a\'; -- b'§`,
		"SELECT $q$a; -- b$q$§",
		"SELECT q'[it's; -- b]' FROM dual§",
		"SELECT '''it's; -- b'''§",
		"SELECT 1 # '\n, '; -- b'§",
		"SELECT 1--'\n; -- b'§",
		"SELECT 1 /* /* */; -- */ FROM t§",
		"SELECT 1; -- a\rSELECT 2§",
		"SELECT 1 -- why§",
		"SELECT 1 -- why§;\n",
		"SELECT 1 # why§",
		"SELECT 1 /* why */§",
		"SELECT 1 /* a='b' or so */§",
		"-- name: GetUser :one\nSELECT 1§\n",
		"/* why */ /*+ hint */ SELECT 1§",
		"(SELECT 1) UNION (SELECT 2)§",
		"SELECT 1 WHERE kind LIKE 'image/*'§",
		"UPDATE t SET a = 1; DELETE FROM u§;",
		"CALL refund(?)§",
		"CREATE TABLE t (a int)§",
		"DROP PROCEDURE p§",
	} {
		query, want := strings.Replace(marked, "§", "", 1), strings.Replace(marked, "§", " /*correlation_id='a'*/", 1)
		if got := sqlcomment.Add(ctx, query); got != want {
			t.Errorf("Add(%q) = %q, want %q", query, got, want)
		}
		if got := sqlcomment.Add(t.Context(), query); got != query {
			t.Errorf("with no ID, Add(%q) = %q", query, got)
		}
	}
}

func TestAddLeavesAlone(t *testing.T) {
	ctx := withID(t, "a--b")
	for why, queries := range map[string][]string{
		"empty":            {"", " ;\n", "-- ping", "/* ping */"},
		"a name":           {"get_user", "get user", "select_user", "select-user 2", "delete", "update;", "dbo.Refund", "[dbo].[Refund order]"},
		"a driver's own":   {"{call refund(?)}", `INSERTBULK {"TableName":"t"}`, `{"find": "users"}`},
		"stored by server": {"PREPARE p AS SELECT 1", "-- a; b\nCREATE VIEW v AS SELECT 1", "create or replace procedure p() select 1", "DROP PROCEDURE p;\n-- again\nCREATE PROCEDURE p() SELECT 1;"},
		"left open":        {"DELETE FROM t /* WHERE id = 1", "DELETE FROM t /*a='b'*/ /*/", "UPDATE t SET a = 'b WHERE id = 1"},
	} {
		for _, query := range queries {
			if got := sqlcomment.Add(ctx, query); got != query {
				t.Errorf("%s: Add(%q) = %q", why, query, got)
			}
		}
	}
}

func TestALoneQuoteDoesNotHideAnOpenComment(t *testing.T) {
	for _, query := range []string{"-- don't\nDELETE FROM t /* WHERE id = 1", `DELETE FROM t WHERE a = 'it\'s' /* AND b = 'c'`} {
		if got := sqlcomment.Add(withID(t, "a"), query); got != query {
			t.Errorf("Add(%q) = %q", query, got)
		}
	}
}

func TestAddJoinsAnotherSqlcommenterComment(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT 1 /*action='%2Fa*b',traceparent='00-ab'*/;": "SELECT 1 /*action='%2Fa*b',correlation_id='new',traceparent='00-ab'*/;",
		"SELECT 1 /*correlation_id='old'*/":                 "SELECT 1 /*correlation_id='new'*/",
	} {
		if got := sqlcomment.Add(withID(t, "new"), query); got != want {
			t.Errorf("Add(%q) = %q, want %q", query, got, want)
		}
	}
}

// inert has none of * / ' \ and none of ? $ : @ { }, which start placeholders.
var inert = regexp.MustCompile(`\ASELECT 1 /\*correlation_id='([A-Za-z0-9_.~%-]+)'\*/\z`)

func checkInert(t *testing.T, id string) {
	t.Helper()
	got := sqlcomment.Add(withID(t, id), "SELECT 1")
	match := inert.FindStringSubmatch(got)
	if match == nil {
		t.Fatalf("the ID %q gives %q", id, got)
	}
	if decoded, err := url.PathUnescape(match[1]); decoded != id {
		t.Fatalf("%q decodes to %q (%v), want %q", got, decoded, err, id)
	}
}

func TestEveryValidIDIsInert(t *testing.T) {
	var alphabet []byte
	for c := range 256 {
		if idtext.Check(string([]byte{byte(c)})) == nil {
			alphabet = append(alphabet, byte(c))
		}
	}
	for _, a := range alphabet {
		for _, b := range alphabet {
			checkInert(t, string([]byte{a, b, 'x'})) // or -- would be a placeholder, and no ID
			checkInert(t, string([]byte{'x', a, b}))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for length := 8; length <= idtext.MaxLen; length++ {
		id := make([]byte, length)
		for i := range id {
			id[i] = alphabet[random.IntN(len(alphabet))]
		}
		checkInert(t, string(id))
	}
}

func FuzzAdd(f *testing.F) {
	f.Add("a/:b@c{d}", "SELECT ?;")
	f.Add("a--", "-- a\nSELECT 'b' /*c='d'*/")
	f.Add("a", "SELECT 1 /*/")
	f.Add("a", "SELECT 1; /* don't */")
	f.Add("a", "SELECT 'b;' /* c */; -- d")
	f.Fuzz(func(t *testing.T, id, query string) {
		if idtext.Check(id) != nil || idtext.IsPlaceholder(id) {
			return
		}
		checkInert(t, id)
		ctx := withID(t, id)
		got := sqlcomment.Add(ctx, query)
		if again := sqlcomment.Add(ctx, got); again != got {
			t.Errorf("Add(%q) = %q, and again %q", query, got, again)
		}
		if strings.Contains(query, "'*/") {
			return // it may have joined that comment
		}
		if rest := strings.Replace(got, " /*correlation_id='"+url.QueryEscape(id)+"'*/", "", 1); rest != query {
			t.Errorf("Add(%q) = %q, which changes more than the comment", query, got)
		}
	})
}

func TestAddAllocatesOnlyTheResult(t *testing.T) {
	for ctx, want := range map[context.Context]float64{t.Context(): 0, correlation.Start(t.Context()): 1} {
		if got := testing.AllocsPerRun(100, func() { sqlcomment.Add(ctx, "SELECT a FROM t WHERE id = $1;") }); got != want {
			t.Errorf("%v allocations with the ID %q, want %v", got, correlation.FromContext(ctx), want)
		}
	}
}

func TestAPreparedStatementsNameIsLeftAlone(t *testing.T) {
	for text, isName := range map[string]bool{"update user": true, "select order by user_id": true, "DELETE FROM carts": false, "select 1": false} {
		if got := sqlcomment.Add(withID(t, "A"), text); (got == text) != isName {
			t.Errorf("%q became %q", text, got)
		}
	}
}

package idgen_test

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/internal/idtest"
)

func uuidForm(version string) string {
	return `[0-9a-f]{8}-[0-9a-f]{4}-` + version + `[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}`
}

const ulidForm = `[0-7][0-9A-HJKMNP-TV-Z]{25}`

var schemes = []struct {
	name, scheme    string
	generator       idgen.Generator
	form            string
	resolution      time.Duration // of its time; zero if it has none
	ordered, blocks bool
}{
	{"ULID", "ulid", idgen.ULID(), ulidForm, time.Millisecond, false, false},
	{"MonotonicULID", "ulid", idgen.MonotonicULID(), ulidForm, time.Millisecond, true, true},
	{"KSUID", "ksuid", idgen.KSUID(), `[0-9A-Za-z]{27}`, time.Second, false, false},
	{"UUIDv1", "uuidv1", idgen.UUIDv1(), uuidForm("1"), time.Microsecond, false, false},
	{"UUIDv2", "uuidv2", idgen.UUIDv2(1, 1000), uuidForm("2"), 430 * time.Second, false, false},
	{"UUIDv4", "uuidv4", idgen.UUIDv4(), uuidForm("4"), 0, false, false},
	{"UUIDv6", "uuidv6", idgen.UUIDv6(), uuidForm("6"), time.Microsecond, true, false},
	{"UUIDv7", "uuidv7", idgen.UUIDv7(), uuidForm("7"), time.Millisecond, true, false},
	{"ObjectID", "objectid", idgen.ObjectID(), `[0-9a-f]{24}`, time.Second, false, false},
	{"NanoID", "nanoid", idgen.NanoID(), `[\w-]{21}`, 0, false, false},
	{"CUID", "cuid", idgen.CUID(), `c[0-9a-z]{24}`, time.Millisecond, false, false},
	{"Base62", "base62", idgen.Base62(), `[0-9A-Za-z]{11}`, 0, false, false},
	{"Readable", "ulid", must(idgen.Readable(idgen.ULID(), "1234", "Oldwood")), `1234/Oldwood/` + ulidForm, time.Millisecond, false, false},
	{"Derived", "uuidv5", idgen.UUIDv5(uuid.NameSpaceURL).From(idgen.ULID()), uuidForm("5"), 0, false, false},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mint(g idgen.Generator) string { return must(g.NewID(context.Background())) }

func fixed(id string) idgen.Generator {
	return idgen.Func(func(context.Context) (string, error) { return id, nil })
}

// field returns a field of the ID's reading under the given scheme.
func field(t *testing.T, id, scheme, name string) string {
	t.Helper()
	for _, f := range readingAs(t, id, scheme).Fields {
		if f.Key == name {
			return f.Value.String()
		}
	}
	t.Fatalf("%s has no field %s", id, name)
	return ""
}

func readingAs(t *testing.T, id, scheme string) idgen.Reading {
	t.Helper()
	for _, r := range idgen.Inspect(id) {
		if r.Scheme == scheme {
			return r
		}
	}
	t.Fatalf("%s does not read as %s", id, scheme)
	return idgen.Reading{}
}

func TestFormAndTime(t *testing.T) {
	for _, s := range schemes {
		t.Run(s.name, func(t *testing.T) {
			before := time.Now()
			id := mint(s.generator)
			after := time.Now()
			if !regexp.MustCompile("^" + s.form + "$").MatchString(id) {
				t.Errorf("%s does not match %s", id, s.form)
			}
			switch got := readingAs(t, id, s.scheme).Time; {
			case s.resolution == 0 && !got.IsZero():
				t.Errorf("%s has the time %v", id, got)
			case s.resolution > 0 && (got.Before(before.Add(-s.resolution)) || got.After(after.Add(time.Second))):
				t.Errorf("%s has the time %v, but was minted at %v", id, got, before)
			}
			if got := idgen.CanBlock(s.generator); got != s.blocks {
				t.Errorf("CanBlock = %v", got)
			}
			if got := s.generator == idgen.ULID(); got != (s.name == "ULID") {
				t.Errorf("equal to ULID() = %v", got)
			}
		})
	}
}

func TestStampede(t *testing.T) {
	for _, s := range schemes {
		t.Run(s.name, func(t *testing.T) { idtest.Stampede(t, s.generator, 10_000, s.ordered) })
	}
}

func TestForeignGeneratorsCanBlock(t *testing.T) {
	type wrapper struct{ idgen.Generator }
	for name, g := range map[string]idgen.Generator{
		"Func":     fixed("a"),
		"wrapper":  wrapper{idgen.ULID()},
		"Readable": must(idgen.Readable(fixed("a"), "b")),
		"From":     idgen.UUIDv5(uuid.Nil).From(fixed("a")),
	} {
		if !idgen.CanBlock(g) {
			t.Errorf("CanBlock(%s) = false", name)
		}
	}
}

func TestOneAllocation(t *testing.T) {
	for _, g := range []idgen.Generator{idgen.ULID(), idgen.KSUID()} {
		if got := testing.AllocsPerRun(100, func() { mint(g) }); got != 1 {
			t.Errorf("%T allocates %v times", g, got)
		}
	}
}

func TestEveryRandomBitVaries(t *testing.T) {
	for scheme, c := range map[string]struct {
		g     idgen.Generator
		field string
	}{"ulid": {idgen.ULID(), "entropy"}, "ksuid": {idgen.KSUID(), "payload"}, "base62": {idgen.Base62(), "hex"}} {
		seen := map[int]map[rune]bool{}
		for range 1000 {
			for i, digit := range field(t, mint(c.g), scheme, c.field) {
				if seen[i] == nil {
					seen[i] = map[rune]bool{}
				}
				seen[i][digit] = true
			}
		}
		for i, digits := range seen {
			if len(digits) != 16 {
				t.Errorf("%s: random hex digit %d took only %d values", scheme, i, len(digits))
			}
		}
	}
}

func TestUUIDNode(t *testing.T) {
	for scheme, build := range map[string]func(...idgen.UUIDOption) idgen.Generator{
		"uuidv1": idgen.UUIDv1,
		"uuidv6": idgen.UUIDv6,
		"uuidv2": func(opts ...idgen.UUIDOption) idgen.Generator {
			return idgen.UUIDv2(0, uint32(time.Now().UnixNano()), opts...)
		},
	} {
		for range 20 {
			if id := mint(build()); uuid.MustParse(id).NodeID()[0]&1 == 0 {
				t.Errorf("%s has a node that could be a network card's", id)
			}
		}
		id := mint(build(idgen.WithNode([6]byte{0x02, 0x42, 0xac, 0x11, 0x00, 0x07})))
		if got := field(t, id, scheme, "node"); got != "0242ac110007" {
			t.Errorf("%s has the node %s", id, got)
		}
	}
}

func TestUUIDsAgreeWithGoogle(t *testing.T) {
	v1 := mint(idgen.UUIDv1())
	if got, want := time.Unix(uuid.MustParse(v1).Time().UnixTime()), readingAs(t, v1, "uuidv1").Time; !got.Equal(want) {
		t.Errorf("%s: google/uuid reads %v, Inspect %v", v1, got, want)
	}
	v2 := mint(idgen.UUIDv2(1, 1000))
	if id := uuid.MustParse(v2); id.Domain() != uuid.Group || id.ID() != 1000 {
		t.Errorf("%s: google/uuid reads %v %d", v2, id.Domain(), id.ID())
	}
	if got := field(t, v2, "uuidv2", "domain") + " " + field(t, v2, "uuidv2", "local_id"); got != "1 1000" {
		t.Errorf("%s: Inspect reads %s", v2, got)
	}
}

func TestDerivers(t *testing.T) {
	key := []byte(strings.Repeat("\x0b", 20))
	token := must(idgen.PublicToken(key))
	clear(key) // The deriver has its own copy.
	for _, c := range []struct {
		deriver    *idgen.Deriver
		name, want string
	}{
		// RFC 9562, appendices A.2, A.4 and B.2.
		{idgen.UUIDv3(uuid.NameSpaceDNS), "www.example.com", "5df41881-3aed-3515-88a7-2f4a814cf09e"},
		{idgen.UUIDv5(uuid.NameSpaceDNS), "www.example.com", "2ed6657d-e927-568b-95e1-2665a8aea6a2"},
		{idgen.UUIDv8(uuid.NameSpaceDNS), "www.example.com", "5c146b14-3c52-8afd-938a-375d0df1fbf6"},
		// RFC 4231, test case 1.
		{token, "Hi There", "b0344c61d8db38535ca8afceaf0bf12b881dc200"},
	} {
		if got := c.deriver.ID(c.name); got != c.want {
			t.Errorf("ID(%q) = %s, want %s", c.name, got, c.want)
		}
		if got := mint(c.deriver.From(fixed(c.name))); got != c.want {
			t.Errorf("From(%q) minted %s, want %s", c.name, got, c.want)
		}
	}
	if id, err := token.From(fixed("")).NewID(t.Context()); err == nil {
		t.Errorf("an empty name gave %s", id)
	}
	if _, err := idgen.PublicToken(make([]byte, 15)); err == nil {
		t.Error("a key of 15 bytes was accepted")
	}
}

func TestWrappersPassErrorsOn(t *testing.T) {
	failing := idgen.Func(func(context.Context) (string, error) { return "", idgen.ErrClosed })
	for _, g := range []idgen.Generator{must(idgen.Readable(failing, "a")), idgen.UUIDv5(uuid.Nil).From(failing)} {
		if id, err := g.NewID(t.Context()); id != "" || !errors.Is(err, idgen.ErrClosed) {
			t.Errorf("NewID() = %q, %v", id, err)
		}
	}
}

func TestReadableIsAlwaysValid(t *testing.T) {
	for _, labels := range [][]string{nil, {""}, {"a", "Old Wood"}, {"São"}, {"a\r\nb"}, {strings.Repeat("a", 200)}} {
		if _, err := idgen.Readable(idgen.ULID(), labels...); err == nil {
			t.Errorf("the labels %q were accepted", labels)
		}
	}
	for _, inner := range []string{"", "a b", strings.Repeat("a", 254)} {
		if id, err := must(idgen.Readable(fixed(inner), "a")).NewID(t.Context()); err == nil {
			t.Errorf("minted %q", id)
		}
	}
	longest := must(idgen.PublicToken(make([]byte, 16))).From(idgen.ULID())
	if _, err := must(idgen.Readable(longest, strings.Repeat("a", 199))).NewID(t.Context()); err != nil {
		t.Errorf("the longest labels leave no room: %v", err)
	}
}

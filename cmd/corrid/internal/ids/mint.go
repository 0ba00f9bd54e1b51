// Package ids does the work of "corrid new" and "corrid inspect".
package ids

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/idgen/snowflake"
)

var (
	plain = map[string]func() idgen.Generator{
		"ulid":     idgen.ULID,
		"ksuid":    idgen.KSUID,
		"uuidv1":   func() idgen.Generator { return idgen.UUIDv1() },
		"uuidv2":   func() idgen.Generator { return idgen.UUIDv2(0, uint32(max(os.Getuid(), 0))) },
		"uuidv4":   idgen.UUIDv4,
		"uuidv6":   func() idgen.Generator { return idgen.UUIDv6() },
		"uuidv7":   idgen.UUIDv7,
		"objectid": idgen.ObjectID,
		"nanoid":   idgen.NanoID,
		"cuid":     idgen.CUID,
		"base62":   idgen.Base62,
	}
	derived = map[string]func([16]byte) *idgen.Deriver{"uuidv3": idgen.UUIDv3, "uuidv5": idgen.UUIDv5, "uuidv8": idgen.UUIDv8}
	layouts = map[string]snowflake.Layout{
		"snowflake-twitter":   snowflake.Twitter(),
		"snowflake-discord":   snowflake.Discord(),
		"snowflake-instagram": snowflake.Instagram(),
		"snowflake-baidu":     snowflake.BaiduLong(),
		"sonyflake":           snowflake.Sonyflake(),
	}
	namespaces = map[string]uuid.UUID{"dns": uuid.NameSpaceDNS, "url": uuid.NameSpaceURL, "oid": uuid.NameSpaceOID, "x500": uuid.NameSpaceX500}
)

// mist can be inspected, but not minted without a store.
const mist = "mist"

// Schemes returns the names of the schemes, sorted.
func Schemes() []string {
	names := slices.AppendSeq([]string{mist}, maps.Keys(plain))
	names = slices.AppendSeq(names, maps.Keys(derived))
	names = slices.AppendSeq(names, maps.Keys(layouts))
	slices.Sort(names)
	return names
}

func checkScheme(name string) error {
	if !slices.Contains(Schemes(), name) {
		return fmt.Errorf("unknown scheme %q; the schemes are %s", name, strings.Join(Schemes(), ", "))
	}
	return nil
}

// An Order says what to mint. Its fields are the flags of "corrid new".
type Order struct {
	Scheme          string
	Count           int
	Monotonic       bool
	Name, Namespace string
	Worker          *int64 // nil if none was given
	Labels          []string
}

// Mint writes the IDs to out, one a line.
func (o Order) Mint(ctx context.Context, out io.Writer) error {
	o.Scheme = strings.ToLower(o.Scheme)
	if err := o.check(); err != nil {
		return err
	}
	g, err := o.generator(ctx)
	if err != nil {
		return err
	}
	if closer, ok := g.(io.Closer); ok {
		defer closer.Close()
	}
	if len(o.Labels) > 0 {
		if g, err = idgen.Readable(g, o.Labels...); err != nil {
			return err
		}
	}
	lines := bufio.NewWriter(out)
	for range o.Count {
		id, err := g.NewID(ctx)
		if err != nil {
			return errors.Join(err, lines.Flush())
		}
		if _, err := fmt.Fprintln(lines, id); err != nil {
			return err
		}
	}
	return lines.Flush()
}

func (o Order) check() error {
	if err := checkScheme(o.Scheme); err != nil {
		return err
	}
	_, isDerived := derived[o.Scheme]
	layout, isSnowflake := layouts[o.Scheme]
	switch {
	case o.Scheme == mist:
		return errors.New("mist needs a counter in Redis or SQL, so only the library mints it")
	case o.Count < 1:
		return fmt.Errorf("-n must be at least 1, not %d", o.Count)
	case o.Monotonic && o.Scheme != "ulid":
		return errors.New("--monotonic is only for ulid")
	case o.Worker != nil && !isSnowflake:
		return errors.New("--worker is only for the snowflake schemes and sonyflake")
	case o.Worker == nil && isSnowflake:
		return fmt.Errorf("%s repeats IDs unless each minter has its own worker number; give one from 0 to %d that nothing else is using, such as --worker 7", o.Scheme, int64(1)<<layout.WorkerBits-1)
	case !isDerived && o.Name+o.Namespace != "":
		return errors.New("--name and --namespace are only for uuidv3, uuidv5 and uuidv8")
	case isDerived && o.Name == "":
		return fmt.Errorf("%s is computed from a name, so it needs --name", o.Scheme)
	case isDerived && o.Count > 1:
		return fmt.Errorf("a name has only one %s, so -n must be 1", o.Scheme)
	}
	return nil
}

func (o Order) generator(ctx context.Context) (idgen.Generator, error) {
	if layout, ok := layouts[o.Scheme]; ok {
		return snowflake.New(ctx, layout, snowflake.Static(*o.Worker))
	}
	if deriver, ok := derived[o.Scheme]; ok {
		namespace, err := parseNamespace(o.Namespace)
		if err != nil {
			return nil, err
		}
		return deriver(namespace).From(idgen.Func(func(context.Context) (string, error) { return o.Name, nil })), nil
	}
	if o.Monotonic {
		return idgen.MonotonicULID(), nil
	}
	return plain[o.Scheme](), nil
}

func parseNamespace(text string) (uuid.UUID, error) {
	if known, ok := namespaces[strings.ToLower(cmp.Or(text, "dns"))]; ok {
		return known, nil
	}
	namespace, err := uuid.Parse(text)
	if err != nil {
		return uuid.Nil, fmt.Errorf("--namespace must be dns, url, oid, x500 or a UUID, not %q", text)
	}
	return namespace, nil
}

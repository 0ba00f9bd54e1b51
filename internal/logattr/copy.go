package logattr

import (
	"encoding"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"time"
)

// MaxHeld is the most bytes of records that one hop holds.
const MaxHeld = 1 << 20

// AttrSize is the size of a slog.Attr itself.
var AttrSize = int(reflect.TypeFor[slog.Attr]().Size())

// maxDepth stops the copying of a value that contains itself.
const maxDepth = 32

// textBlock is the size of an allocation that short texts share.
const textBlock = 128

// A Copier copies values that will be logged later, so that the caller may go on
// to change them. A copy keeps its type, since a logger may redact by type.
type Copier struct {
	// Size is about how many bytes the copies take.
	Size int

	// Shared says that some value was left as it is, because it has private parts or
	// a lock, encodes itself, or is too large. Only the logger's encoder can safely read it.
	Shared bool

	texts strings.Builder // only ever added to, so earlier copies stay as they are
}

// Begin makes c ready for another record, which takes size bytes besides its values.
func (c *Copier) Begin(size int) { c.Size, c.Shared = size+textBlock, false }

// Append appends a copy of a, flattened as by [AppendFlat].
func (c *Copier) Append(attrs []slog.Attr, a slog.Attr) []slog.Attr {
	switch a.Value.Kind() {
	case slog.KindString:
		a.Value = slog.StringValue(c.Text(a.Value.String()))
	case slog.KindAny:
		a.Value = slog.AnyValue(c.Any(a.Value.Any()))
	case slog.KindLogValuer:
		return c.Append(attrs, slog.Attr{Key: a.Key, Value: a.Value.Resolve()})
	case slog.KindGroup:
		if dissolves(a) {
			return c.AppendAll(attrs, a.Value.Group())
		}
		a.Value = slog.GroupValue(c.AppendAll(nil, a.Value.Group())...)
	}
	c.Size += len(a.Key) + AttrSize
	return append(attrs, a)
}

// AppendAll calls [Copier.Append] for each of more.
func (c *Copier) AppendAll(attrs, more []slog.Attr) []slog.Attr {
	for _, a := range more {
		attrs = c.Append(attrs, a)
	}
	return attrs
}

// Weight returns about how many bytes a logger keeps for attrs, when it has both
// their values and their encoded form. It reads no value that may be changing.
func Weight(attrs ...slog.Attr) (size int) {
	for _, a := range attrs {
		size += AttrSize + len(a.Key)
		switch a.Value.Kind() {
		case slog.KindString:
			size += 2 * len(a.Value.String())
		case slog.KindGroup:
			size += Weight(a.Value.Group()...)
		case slog.KindAny:
			if v := reflect.ValueOf(a.Value.Any()); v.Kind() == reflect.Slice {
				size += 2 * v.Len() * int(v.Type().Elem().Size())
			}
		}
	}
	return size
}

// Text copies text, which may be a small part of a large buffer.
func (c *Copier) Text(text string) string {
	if text == "" || !c.Fits(len(text)) {
		return text
	}
	if len(text) > textBlock/4 {
		return strings.Clone(text)
	}
	if c.texts.Cap()-c.texts.Len() < len(text) {
		c.texts.Reset()
		c.texts.Grow(textBlock)
	}
	c.texts.WriteString(text)
	return c.texts.String()[c.texts.Len()-len(text):]
}

// Any returns a deep copy of value, or else value itself.
func (c *Copier) Any(value any) any {
	if value == nil {
		return nil
	}
	if own, ok := c.copyOf(reflect.ValueOf(value), 0); ok {
		return own.Interface()
	}
	c.Shared = true
	return value
}

// Fits counts size more bytes, and reports whether a hop can still hold the record.
func (c *Copier) Fits(size int) bool {
	c.Size += size
	c.Shared = c.Shared || c.Size > MaxHeld
	return c.Size <= MaxHeld
}

// unshare replaces all that v points to with copies, and reports whether it could.
func (c *Copier) unshare(v reflect.Value, depth int) bool {
	if depth++; depth > maxDepth {
		return false
	}
	t := v.Type()
	switch v.Kind() {
	case reflect.String:
		v.SetString(c.Text(v.String()))
	case reflect.Interface, reflect.Pointer:
		if v.IsNil() {
			return true
		}
		own, ok := c.copyOf(v.Elem(), depth)
		if !ok {
			return false
		}
		if v.Kind() == reflect.Pointer {
			own = own.Addr()
		}
		v.Set(own)
	case reflect.Map:
		if v.IsNil() {
			return true
		}
		own := reflect.MakeMap(t)
		for entry := v.MapRange(); entry.Next(); {
			key, keyOK := c.copyOf(entry.Key(), depth)
			value, ok := c.copyOf(entry.Value(), depth)
			if !keyOK || !ok {
				return false
			}
			own.SetMapIndex(key, value)
		}
		c.Size += 256 // the least that a map takes
		v.Set(own)
	case reflect.Slice:
		if !isPlain(t.Elem()) || !c.Fits(v.Len()*int(t.Elem().Size())) {
			return false
		}
		if !v.IsNil() {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(t, 0, v.Len()), v))
		}
		fallthrough
	case reflect.Array:
		for i := 0; i < v.Len() && t.Elem().Kind() > reflect.Complex128; i++ { // numbers point to nothing
			if !c.unshare(v.Index(i), depth) {
				return false
			}
		}
	case reflect.Struct:
		if !isPlain(t) {
			return false
		}
		for i := 0; i < v.NumField() && t != timeType; i++ {
			if !c.unshare(v.Field(i), depth) {
				return false
			}
		}
	case reflect.Chan, reflect.Func, reflect.UnsafePointer:
		return v.IsNil()
	}
	return true
}

func (c *Copier) copyOf(v reflect.Value, depth int) (own reflect.Value, ok bool) {
	if !isPlain(v.Type()) || !c.Fits(int(v.Type().Size())) {
		return v, false
	}
	own = reflect.New(v.Type()).Elem()
	own.Set(v)
	return own, c.unshare(own, depth)
}

var timeType = reflect.TypeFor[time.Time]()

// encoders are the interfaces through which a value chooses what a logger reads.
var encoders = []reflect.Type{
	reflect.TypeFor[error](), reflect.TypeFor[fmt.Stringer](), reflect.TypeFor[fmt.Formatter](),
	reflect.TypeFor[json.Marshaler](), reflect.TypeFor[encoding.TextMarshaler](),
}

// isPlain reports whether any logger would read all of a t's fields, and nothing
// else. Other goroutines may be writing those that it would not.
func isPlain(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t == timeType {
		return true
	}
	if slices.ContainsFunc(encoders, reflect.PointerTo(t).Implements) {
		return false
	}
	for i := range t.NumField() {
		if f := t.Field(i); !f.IsExported() || f.Tag.Get("json") == "-" || !isPlain(f.Type) {
			return false
		}
	}
	return true
}

package opensearch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

var _ source.Source = (*Index)(nil)

// Read implements [source.Source]. Each document is a stream.
func (x *Index) Read(ctx context.Context, want source.Want, use func(*source.Stream) error) source.Report {
	query := Query{Phrases: want.Phrases, Since: cmp.Or(want.Since, want.Earliest), Until: want.Until}
	report := source.Report{Scope: x.String() + describeRange(query)}
	s, unsurveyed := x.survey(ctx)
	var errs []error
	if unsurveyed == nil {
		if query.families = s.families; len(query.Phrases) > 0 {
			errs = s.gaps(&x.config)
		}
	}
	err := x.read(ctx, x.queryBody(query), use)
	if unsurveyed != nil && err == nil && len(query.Phrases) > 0 {
		// The account may only read, or the indices may be another cluster's.
		const unchecked = "mappings not read, so nested and unindexed fields may be missed"
		var failure *serverError
		refused := errors.As(unsurveyed, &failure) && failure.status == http.StatusForbidden || strings.Contains(x.config.Pattern, ":")
		if refused && x.received.Load() == 0 && !slices.Contains(x.config.Fields, "*") {
			err = fmt.Errorf("%s (--field '*' accepts that): %w", unchecked, unsurveyed)
		} else {
			report.Scope += "; " + unchecked
		}
	}
	for _, err := range append(errs, err) {
		if err != nil {
			report.Problems = append(report.Problems, source.Problem{Path: x.String(), Err: err})
		}
	}
	return report
}

// read passes to use each document that query finds. It returns an error unless
// every shard of every index gave all that it has.
func (x *Index) read(ctx context.Context, query object, use func(*source.Stream) error) error {
	x.received.Store(0)
	var unread error
	usePage := func(documents []Document, total int) {
		x.received.Add(int64(len(documents)))
		x.total.Store(int64(total))
		for _, document := range documents {
			unread = cmp.Or(unread, x.useDocument(document, use))
		}
	}
	var err error
	shards, closed := x.countShards(ctx, x.config.Pattern)
	if shards > maxScrolled {
		err = x.scrollWide(ctx, query, usePage)
	} else {
		err = x.scroll(ctx, x.config.Pattern, "", query, usePage)
	}
	if closed != nil && shards == 0 {
		return closed // which is why there is no other index
	}
	return cmp.Or(err, unread, closed)
}

func (x *Index) useDocument(document Document, use func(*source.Stream) error) error {
	var text bytes.Buffer
	if json.Compact(&text, document.Source) != nil {
		return errors.New("some hits cannot be shown, because their index keeps no _source")
	}
	return use(&source.Stream{
		Name: document.Index + "/" + document.ID, Label: document.Index,
		Text: bytes.NewReader(text.Bytes()), Size: int64(text.Len()),
		Document: true, TimeKey: x.config.TimeField,
	})
}

// Progress implements [source.Source].
func (x *Index) Progress() string {
	return fmt.Sprintf("%d of %d documents", x.received.Load(), x.total.Load())
}

// Close implements [source.Source].
func (x *Index) Close() { x.client.CloseIdleConnections() }

func describeRange(query Query) string {
	from, until := "the start", "now"
	if !query.Since.IsZero() {
		from = query.Since.UTC().Format(time.RFC3339)
	}
	if !query.Until.IsZero() {
		until = query.Until.UTC().Format(time.RFC3339)
	}
	return fmt.Sprintf(", from %s (--since) until %s", from, until)
}

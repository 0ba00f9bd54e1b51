// Package logsearch turns an ID back into one request's story. A search has
// four stages: find the ID's bytes, assemble the records around them, put the
// records in order, and render them.
package logsearch

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/corrid/corrid/internal/logsearch/record"
	"github.com/corrid/corrid/internal/logsearch/render"
)

// ErrNotFound means that everything was searched and no record holds the ID.
var ErrNotFound = errors.New("no record holds the ID")

// A View is a way to show records.
type View int

// Timeline shows one record after another, in time order.
const Timeline View = iota

// Print writes to w the records under paths that hold id. If something could
// not be searched it prints the rest and returns the causes.
func Print(ctx context.Context, w io.Writer, _ View, id string, paths ...string) error {
	records, err := find(ctx, id, paths)
	slices.SortStableFunc(records, func(a, b record.Record) int { return a.Time.Compare(b.Time) })
	if err == nil && len(records) == 0 {
		return ErrNotFound
	}
	return errors.Join(err, render.Timeline(w, records))
}

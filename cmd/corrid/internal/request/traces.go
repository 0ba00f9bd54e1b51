package request

import (
	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
)

// ownerByTrace holds the one request that has each trace, or zero if several have it.
type ownerByTrace[Name comparable] map[Name]Name

func (o *ownerByTrace[Name]) add(id, trace Name) {
	if *o == nil {
		*o = make(ownerByTrace[Name])
	}
	if owner, known := (*o)[trace]; known && owner != id {
		id = *new(Name)
	}
	(*o)[trace] = id
}

// Traces says whose the records are that have only a trace ID: they are a
// request's if the trace is its own and no other's. The zero value is ready to use.
type Traces struct{ owners ownerByTrace[string] }

// Add notes that the record with these facts may tie a trace to a request.
func (t *Traces) Add(f *record.Facts) {
	if tiesTrace(f) {
		t.owners.add(match.Canonical(scopedID(f)), match.Canonical(f.TraceID))
	}
}

// Owner returns the name of the request that has trace, or "" if none or several do.
func (t *Traces) Owner(trace string) string { return t.owners[match.Canonical(trace)] }

// scopedID keeps apart the counters of different processes.
func scopedID(f *record.Facts) string {
	if f.Process == "" {
		return f.ID
	}
	return f.ID + "\n" + f.Process
}

func tiesTrace(f *record.Facts) bool {
	return f.ID != "" && f.TraceID != "" && f.IDFrom != record.KeyTraceID
}

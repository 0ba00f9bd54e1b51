// Package worker holds what is stored about a Snowflake worker number, in
// ZooKeeper and on disk. docs/id-stores.md promises these formats to users.
package worker

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Package snowflake exports and documents these errors.
var (
	ErrClock    = errors.New("the clock cannot be trusted")
	ErrConflict = errors.New("the worker number is another process's")
)

// version is that of the stored format.
const version = 1

// A Record says how far the holders of a number have minted.
type Record struct {
	Version int `json:"version"`
	// Holder is a random name for the latest claim.
	Holder string `json:"holder,omitempty"`
	// ReportedMS is the latest reading of a holder's clock, in Unix milliseconds.
	ReportedMS int64 `json:"reported_ms"`
	// UntilMS is the latest time that an ID can bear, in Unix milliseconds.
	UntilMS int64 `json:"until_ms"`
}

// NewRecord returns the record of a number that was never used.
func NewRecord() Record { return Record{Version: version} }

// Until returns the latest time that an ID can bear.
func (r *Record) Until() time.Time { return time.UnixMilli(r.UntilMS) }

// Extend moves the record's times on. It never moves them back.
func (r *Record) Extend(now, until time.Time) {
	r.ReportedMS = max(r.ReportedMS, now.UnixMilli())
	r.UntilMS = max(r.UntilMS, until.UnixMilli())
}

// Release gives back the time after the holder's last ID.
func (r *Record) Release(last time.Time) { r.UntilMS = last.UnixMilli() }

// CheckClock fails if now is behind the last report.
func (r *Record) CheckClock(now time.Time) error {
	if behind := time.UnixMilli(r.ReportedMS).Sub(now); behind > 0 {
		return fmt.Errorf("%w: it is %v behind the last time reported", ErrClock, behind.Round(time.Millisecond))
	}
	return nil
}

// Encode returns the stored form.
func (r *Record) Encode() []byte {
	data, _ := json.Marshal(r) // Numbers and strings cannot fail.
	return data
}

// Decode reads the stored form.
func Decode(data []byte) (Record, error) {
	r := Record{UntilMS: -1}
	if err := json.Unmarshal(withoutBOM(data), &r); err != nil {
		return Record{}, fmt.Errorf("not a worker record: %w", err)
	}
	if r.Version > version {
		return Record{}, fmt.Errorf("the worker record has version %d, which needs a newer corrid", r.Version)
	}
	if r.Version < 1 || r.UntilMS < 0 {
		return Record{}, errors.New(`not a worker record: it lacks "version" or "until_ms"`)
	}
	return r, nil
}

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

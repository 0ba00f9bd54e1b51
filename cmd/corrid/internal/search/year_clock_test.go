//go:build go1.25

package search

import (
	"io"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheYearOfASlowPipe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		go func() {
			time.Sleep(24 * time.Hour)
			_, err := io.WriteString(writer, time.Now().UTC().Format(time.Stamp)+" n pay: "+id)
			writer.CloseWithError(err)
		}()
		if records, _ := runOn(t, Query{}, piped(reader)); !records[0].Time.Equal(time.Now()) {
			t.Errorf("from a slow pipe: %v, want %v", records[0].Time, time.Now())
		}
	})
}

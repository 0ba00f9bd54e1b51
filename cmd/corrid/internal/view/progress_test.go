//go:build go1.25

package view_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

func TestProgressShowsOnlyInALongSearchAndIsErased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for length, want := range map[time.Duration]string{
			400 * time.Millisecond: "",
			550 * time.Millisecond: "\rsearching: 5%\r             \r",
		} {
			var terminal strings.Builder
			end := view.ShowProgress(&terminal, "searching", func() string { return "5%" })
			time.Sleep(length)
			end()
			if terminal.String() != want {
				t.Errorf("after %v: %q, want %q", length, &terminal, want)
			}
		}
	})
}

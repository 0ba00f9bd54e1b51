package search_test

import (
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

func TestMain(m *testing.M) {
	search.Summary = view.Summary
	m.Run()
}

package corridvet

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/corrid/corrid/corridvet/internal/testapp"
)

func TestFindingsAndFixes(t *testing.T) {
	t.Parallel()
	analysistest.RunWithSuggestedFixes(t, testapp.Copy(t), Analyzer,
		"./bound", "./calls/...", "./imports/...", "./kafka", "./orm/...", "./others/...", "./setup/...", "./tested",
		"./loggers", "./served", "./skipped", "./sources", "./startup/...", "./wiring/...")
}

func TestIndirect(t *testing.T) {
	t.Parallel()
	analysistest.RunWithSuggestedFixes(t, testapp.Copy(t), Indirect, "./indirect/...")
}

func TestAll(t *testing.T) {
	t.Parallel()
	analyzer := newAnalyzer("all", (*checker).check)
	if err := analyzer.Flags.Set("guess", "false"); err != nil {
		t.Fatal(err)
	}
	analysistest.RunWithSuggestedFixes(t, testapp.Copy(t), analyzer, "./all")
}

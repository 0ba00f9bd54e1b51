package golangci_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/golangci/plugin-module-register/register"

	_ "github.com/corrid/corrid/corridvet/golangci"
)

// This is what golangci-lint does with the plugin and its settings.
func Example() {
	newPlugin, err := register.GetPlugin("corridvet")
	if err != nil {
		log.Fatal(err)
	}
	plugin, err := newPlugin(map[string]any{"indirect": true})
	if err != nil {
		log.Fatal(err)
	}
	analyzers, err := plugin.BuildAnalyzers()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(analyzers[0].Name, plugin.GetLoadMode(), len(analyzers[0].FactTypes))
	// Output: corridvet_indirect typesinfo 1
}

func TestAnUnknownSettingIsNamed(t *testing.T) {
	newPlugin, err := register.GetPlugin("corridvet")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := newPlugin(map[string]any{"indirekt": true}); err == nil || !strings.Contains(err.Error(), "indirekt") {
		t.Errorf("got the error %v, want one that names the setting", err)
	}
}

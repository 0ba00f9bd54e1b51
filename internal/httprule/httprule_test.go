package httprule_test

import (
	"testing"

	"github.com/corrid/corrid/internal/httprule"
)

// Routes are tested with real routers in test/outcomes. This pattern comes only from older releases of Go.
func TestAPathThatIsGivenAsAPatternLosesItsSecret(t *testing.T) {
	path := "/hooks/xJ3kQ9vLm2" + "Zp8RtY5wNb7CdF"
	if got := httprule.Route("POST", path+"/", path); got != "POST /hooks/REDACTED/" {
		t.Errorf("the route is %q", got)
	}
}

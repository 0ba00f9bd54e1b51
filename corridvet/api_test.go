package corridvet

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestCorridHasEveryNameThatIsKnownOrWritten(t *testing.T) {
	t.Parallel()
	written := api{
		correlationPath: {"Detach"}, httpmwPath: {"Transport"}, grpcmwPath: {"ServerOptions", "DialOptions"},
		logrusctxPath: {"Hook"}, zerologctxPath: {"Hook"},
	}
	for _, a := range []api{givesID, sendsID, readsID, bindsLogger, hooksSlog, setsUp, wiresServer, written} {
		for pkg, names := range a {
			for _, name := range names {
				if declarationsIn(filepath.Join("..", strings.TrimPrefix(pkg, corridPath)))[name] == nil {
					t.Errorf("%s has no function %s", pkg, name)
				}
			}
		}
	}
}

package correlation_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/corrid/corrid/correlation"
)

func TestAChildProcessGetsTheID(t *testing.T) {
	if os.Getenv("IS_CHILD") != "" {
		fmt.Printf("[%s]", correlation.FromContext(correlation.StartFromEnv(t.Context())))
		return
	}
	t.Setenv("IS_CHILD", "1")
	t.Setenv("CORRELATION_ID", "the-parents-own")
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = correlation.Environ(withID(t.Context(), t, "a=b/c"), nil)
	if out, err := child.Output(); err != nil || !strings.Contains(string(out), "[a=b/c]") {
		t.Errorf("the child printed %q, %v", out, err)
	}
}

func TestEnvironCopies(t *testing.T) {
	env := []string{"CORRELATION_ID=old", "A=1"}
	if got := correlation.Environ(withID(t.Context(), t, "new"), env); !slices.Equal(got, []string{"A=1", "CORRELATION_ID=new"}) {
		t.Errorf("got %q", got)
	}
	if got := correlation.Environ(t.Context(), env); !slices.Equal(got, []string{"CORRELATION_ID=old", "A=1"}) {
		t.Errorf("with no ID, got %q", got)
	}
}

func TestTheVariableIsReadOnlyOnRequestAndOnlyIfValid(t *testing.T) {
	p := newPropagator(t, mintsFresh)
	t.Setenv("CORRELATION_ID", "inherited")
	if got := correlation.FromContext(p.Ensure(t.Context())); got != "fresh" {
		t.Errorf("Ensure gave %q", got)
	}
	t.Setenv("CORRELATION_ID", "a\nb")
	if got := correlation.FromContext(p.StartFromEnv(t.Context())); got != "fresh" {
		t.Errorf("an invalid value gave %q", got)
	}
}

func TestTheObserverHearsOfFilesAndTheEnvironment(t *testing.T) {
	var events []correlation.Event
	p := newPropagator(t, recordEvents(&events))
	t.Setenv("CORRELATION_ID", "A")
	p.StartFromEnv(t.Context())
	p.StartFromFileName(t.Context(), "report.cid=B.csv")
	want := []correlation.Event{
		{Kind: correlation.EventAdopted, Source: correlation.SourceEnv},
		{Kind: correlation.EventAdopted, Source: correlation.SourceFileName},
	}
	if !slices.Equal(events, want) {
		t.Errorf("events %v, want %v", events, want)
	}
}

package request_test

import (
	"fmt"
	"slices"
	"testing"
)

func TestAuditFindsBrokenChains(t *testing.T) {
	const whole = `
		20 stock INFO method=GET path=/stock/7 status=200 ms=10
		30 web INFO method=GET path=/buy status=200 ms=30`
	for _, c := range []struct {
		name, log string
		want      []string
	}{
		{"a whole chain", whole, nil},
		{"a call that a new ID answered", `
			20 stock INFO id=new hop=b kind=server op="GET /stock/{id}" ms=10 status=200
			21 web INFO hop=a kind=client op="GET /stock/7" ms=12 status=200
			30 web INFO hop=a kind=server op=Buy ms=30 status=200`, []string{"stock {web 1 new r-1}"}},
		{"access records alone", whole + `
			120 stock INFO id=new method=GET path=/stock/8 status=200 ms=10
			130 web INFO id=r-2 method=GET path=/buy status=200 ms=30`, []string{"stock {web 1 new r-2}"}},
		{"a health check during another's request", whole + `
			120 stock INFO id=new method=GET path=/health status=200 ms=10
			130 web INFO id=r-2 method=GET path=/about status=200 ms=30`, nil},
	} {
		var got []string
		for _, s := range audit(t, logfmt(c.log)).Services {
			for _, b := range s.Breaks {
				got = append(got, fmt.Sprint(s.Name, " ", b))
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAuditCountsPlaceholdersAndTracesApart(t *testing.T) {
	s := audit(t, logfmt(`
		1 web INFO msg=hello
		2 web INFO trace_id=4bf92f3577b34da6a3ce929d0e0e4736
		3 web INFO id=undefined msg=hello
		4 web INFO id=undefined method=GET path=/a status=200 ms=1
		5 web INFO id=undefined method=GET path=/b status=200 ms=1`)).Services[0]
	if s.Records != 5 || s.WithID != 2 || s.TraceOnly != 1 || s.Placeholders != 3 || s.PlaceholderRequests != 2 {
		t.Errorf("got %+v", *s)
	}
}

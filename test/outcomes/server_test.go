package outcomes_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/corrid/corrid/correlation"
)

// A rig plays one scenario on one stack, as often as it is asked.
type rig struct {
	scenario
	stack      stack
	server     server
	records    *records
	cues       sync.Map // by correlation ID
	cancelBase func()
}

func newRig(t *testing.T, st stack, s scenario) *rig {
	r := &rig{scenario: s, stack: st, records: newRecords(t)}
	if s.stopsServer {
		s.setting.base, r.cancelBase = context.WithCancel(t.Context())
	}
	r.server = st.start(t, r.records.propagator, s.setting, func(c call) {
		cue, _ := r.cues.Load(correlation.FromContext(c.ctx))
		s.handle(c, cue.(*cues))
	})
	return r
}

// seen is what the client saw.
type seen struct {
	ending ending
	status int // 0 if no header came
	bytes  int64
	err    string
}

var requests atomic.Int64

// play sends one request, and compares its record with what the client saw.
func (r *rig) play(t *testing.T) {
	id := fmt.Sprint("order-", requests.Add(1))
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	cue := &cues{hangUp, make(chan struct{}), make(chan struct{}), r.cancelBase, r.server.drop}
	r.cues.Store(id, cue)

	method := cmp.Or(r.method, http.MethodGet)
	request, _ := http.NewRequestWithContext(ctx, method, r.server.url+"/orders/7", nil)
	if r.header != nil {
		request.Header = r.header.Clone()
	}
	request.Header.Set("Correlation-Id", id)
	saw := seen{ending: whole}
	response, err := r.server.client.Do(request)
	close(cue.gotHeader)
	if err == nil {
		saw.status = response.StatusCode
		saw.bytes, err = io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
	close(cue.done)
	if saw.err = fmt.Sprint(err); ctx.Err() != nil {
		saw.ending = left
	} else if err != nil {
		saw.ending = broken
	}

	got := r.records.await(t, id)
	if saw.ending != r.ending {
		t.Errorf("%s, %s: the client saw %+v, want %s", r.stack.name, r.name, saw, r.ending)
	}
	if wrong := cmp.Or(r.disagreement(saw, got), got.differs(r.want), got.differs(fields{"operation": method + " " + r.stack.route})); wrong != "" {
		t.Errorf("%s, %s: %s\nthe client saw %+v\nthe record is %v", r.stack.name, r.name, wrong, saw, got)
	}
}

// disagreement is the rule for every scenario: a record says what the client saw, or why that is not known.
func (r *rig) disagreement(saw seen, got fields) string {
	switch {
	case r.unknown && (got["status"] != "" || got["error"] == ""):
		return "want no status, and an error that says why"
	case r.unknown:
		return ""
	case saw.ending == left:
		return got.differs(fields{"level": "INFO", "msg": "request canceled"})
	case saw.ending == broken && got["status"] != "" && got["status"] != strconv.Itoa(saw.status) && r.setting.writeTimeout == 0:
		return "the client did not get that status" // a header that a timeout overtakes may be lost after it was flushed
	case saw.ending == broken && got["error"] == "":
		return "want the cause"
	case saw.ending == broken:
		return got.differs(fields{"level": "ERROR"})
	}
	want := fields{"level": "INFO", "status": strconv.Itoa(saw.status)}
	if saw.status >= http.StatusInternalServerError {
		want["level"] = "ERROR"
	}
	if got["panic"] == "" && got["error"] == "" { // or else a middleware further out may have written the body
		want["response_bytes"] = strconv.FormatInt(saw.bytes, 10)
	}
	return got.differs(want)
}

func TestARecordSaysWhatTheClientSaw(t *testing.T) {
	for _, st := range stacks {
		t.Run(st.name, func(t *testing.T) {
			t.Parallel()
			for _, s := range scenarios {
				if s.fits(st) {
					t.Run(s.name, func(t *testing.T) { newRig(t, st, s).play(t) })
				}
			}
		})
	}
}

func TestNoRecordDisagreesUnderLoad(t *testing.T) {
	var rigs []*rig
	for _, st := range stacks {
		for _, s := range scenarios {
			if s.fits(st) && !s.stopsServer {
				rigs = append(rigs, newRig(t, st, s))
			}
		}
	}
	var clients sync.WaitGroup
	for client := range uint64(32) {
		random := rand.New(rand.NewPCG(21, client))
		clients.Go(func() {
			for range 40 {
				rigs[random.IntN(len(rigs))].play(t)
			}
		})
	}
	clients.Wait()
}

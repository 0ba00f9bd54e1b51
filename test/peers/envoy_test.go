package peers_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/foreign"
	"github.com/corrid/corrid/test/servers"
)

// docs/other-stacks.md gives this format to users.
const envoyLogFormat = `[%START_TIME%] "%REQ(:METHOD)% %REQ(:PATH)% %PROTOCOL%" %RESPONSE_CODE% correlation_id=%RESP(CORRELATION-ID)%`

func TestEnvoy(t *testing.T) {
	p := propagator(t, correlation.WithB3Forwarding())
	// The service answers with the headers that it got. At /front it first calls itself through a sidecar.
	var sidecar *servers.Server
	service := httptest.NewUnstartedServer(httpmw.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/front" {
			back, err := get(r.Context(), p, sidecar.URL+"/back")
			if err != nil {
				t.Error(err)
			}
			w.Header().Set("Back", back.Get("Got"))
		}
		w.Header().Set("Got", r.Header.Get("X-B3-Sampled")+" "+r.Header.Get("X-Request-Id"))
	}), httpmw.WithPropagator(p)))
	upstream := service.Listener.Addr().String()
	sidecar = servers.Envoy(t, upstream, "", envoyLogFormat)
	service.Start()
	defer service.Close()
	edge := servers.Envoy(t, upstream, "use_remote_address: true", envoyLogFormat)

	// sampled makes 40 requests, and counts those that Envoy traced.
	sampled := func(t *testing.T, request func() (http.Header, error)) (count int) {
		for range 40 {
			answer, err := request()
			check(t, err)
			if strings.HasPrefix(answer.Get("Got"), "1 ") {
				count++
			}
		}
		return count
	}

	t.Run("ForwardedHeadersKeepTheDecision", func(t *testing.T) {
		count := sampled(t, func() (http.Header, error) {
			answer, err := get(t.Context(), nil, edge.URL+"/front")
			if answer.Get("Got") != answer.Get("Back") {
				t.Errorf("the first service got %q, and the second %q", answer.Get("Got"), answer.Get("Back"))
			}
			return answer, err
		})
		if count == 0 || count == 40 {
			t.Errorf("Envoy traced %d of 40", count)
		}
	})

	// This is why the manual says not to send Envoy a ULID as a UUID.
	t.Run("AULIDIsAllOrNothing", func(t *testing.T) {
		asUUID := propagator(t, correlation.WithUUIDHeaders("X-Request-Id"))
		var ids []string // minted at once, since the first eight digits change each minute
		for len(ids) < 40 {
			id := correlation.FromContext(correlation.Start(t.Context()))
			if len(ids) > 0 && id[:7] != ids[0][:7] {
				ids = nil
			}
			if version := foreign.UUID(id)[14]; !strings.ContainsRune("9ab", rune(version)) { // Envoy reads these as "traced"
				ids = append(ids, id)
			}
		}
		count := sampled(t, func() (http.Header, error) {
			ctx, _ := correlation.WithID(t.Context(), ids[0])
			ids = ids[1:]
			return get(ctx, asUUID, sidecar.URL+"/back")
		})
		if count != 0 && count != 40 {
			t.Errorf("Envoy traced %d of 40", count)
		}
	})

	t.Run("AnEdgeReplacesAClientsID", func(t *testing.T) {
		extra := propagator(t, correlation.WithExtraHeaders("X-Request-Id"))
		ctx, _ := correlation.WithID(t.Context(), "order-1")
		preserving := servers.Envoy(t, upstream, "use_remote_address: true\n          preserve_external_request_id: true", envoyLogFormat)
		for url, kept := range map[string]bool{edge.URL: false, preserving.URL: true} {
			answer, err := get(ctx, extra, url+"/back")
			if check(t, err); strings.HasSuffix(answer.Get("Got"), " order-1") != kept {
				t.Errorf("the service got %q, want the client's ID kept: %v", answer.Get("Got"), kept)
			}
		}
	})

	t.Run("TheAccessLogHasAMintedID", func(t *testing.T) {
		answer, err := get(t.Context(), nil, edge.URL+"/logged")
		check(t, err)
		id, log := answer.Get("Correlation-Id"), filepath.Join(edge.Dir, "access.log")
		for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if text, _ := os.ReadFile(log); bytes.Contains(text, []byte("/logged")) {
				break
			}
		}
		listed, err := exec.Command(servers.Build(t, "cmd/corrid"), "list", "--json", log).Output()
		if check(t, err); !bytes.Contains(listed, []byte(`"`+id+`"`)) {
			t.Errorf("corrid list did not find %s:\n%s", id, listed)
		}
	})
}

package e2e_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A shopServer is a shop that runs with -serve.
type shopServer struct {
	url, curl string
	logs      *shopLogs
	client    *http.Client
	cmd       *exec.Cmd
	stdout    *bufio.Reader
	stderr    strings.Builder
}

var shopBanner = regexp.MustCompile(`(?s)open at (\S+) .*Logs are in ([^\n]+)\n.*(curl [^\n]+)\n.*corrid grep .*\n`)

// shopServe starts a shop, which is killed if it outlives limit.
func shopServe(t *testing.T, program string, limit time.Duration, args ...string) *shopServer {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	s := &shopServer{
		cmd:    exec.CommandContext(ctx, program, append(args, "-serve")...),
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: soakClients}, Timeout: time.Minute},
	}
	s.cmd.Env, s.cmd.Stderr = append(os.Environ(), "TMPDIR="+t.TempDir()), &s.stderr
	stdout, err := s.cmd.StdoutPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	t.Cleanup(func() {
		cancel()
		_ = s.cmd.Wait() // interrupt reports how it ended
		if t.Failed() {
			t.Logf("the shop's standard error:\n%s", &s.stderr)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	s.stdout = bufio.NewReader(stdout)
	var banner string
	for !shopBanner.MatchString(banner) {
		line, err := s.stdout.ReadString('\n')
		if banner += line; err != nil {
			t.Fatalf("the shop did not open: %v\n%s", err, banner)
		}
	}
	found := shopBanner.FindStringSubmatch(banner)
	s.url, s.logs, s.curl = found[1], shopNewLogs(found[2]), found[3]
	return s
}

// interrupt presses Ctrl-C, and expects a clean end.
func (s *shopServer) interrupt(t *testing.T) {
	t.Helper()
	s.client.CloseIdleConnections()
	if err := s.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(s.stdout) // an error shows as missing text
	if err := s.cmd.Wait(); err != nil || s.stderr.Len() > 0 || !strings.Contains(string(rest), "closed") {
		t.Fatalf("after Ctrl-C: %v\n%s", err, rest)
	}
}

// post sends body, under id if there is one, and returns the ID it was answered with.
func (s *shopServer) post(ctx context.Context, body, id string, wantStatus int) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+"/orders", strings.NewReader(body))
	if err != nil {
		return "", err
	}
	if id != "" {
		request.Header.Set("Correlation-Id", id)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	ids := response.Header.Values("Correlation-Id")
	if response.StatusCode != wantStatus || len(ids) != 1 || id != "" && ids[0] != id {
		return "", fmt.Errorf("%s with the ID %q was answered %s with the IDs %q: %s", body, id, response.Status, ids, text)
	}
	return ids[0], err
}

func (s *shopServer) place(ctx context.Context, number, card, id string) (string, error) {
	body := fmt.Sprintf(`{"order":%q,"item":"kettle","quantity":2,"card":%q}`, number, card)
	return s.post(ctx, body, id, http.StatusAccepted)
}

package page_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/internal/testenv"
	"github.com/corrid/corrid/test/browser"
	"github.com/corrid/corrid/test/page"
	"github.com/corrid/corrid/test/servers"
)

func TestPage(t *testing.T) {
	corrid := servers.Build(t, "cmd/corrid")
	for name, start := range browser.All {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tab := start(t)
			for topic, test := range map[string]func(visit){
				"verdicts": testVerdicts, "several requests": testSeveral, "context and cuts": testCuts, "masking": testMasking,
				"waterfall": testWaterfall, "no hops": testNoHops, "real logs": testRealLogs, "logged text stays text": testText,
				"filter": testFilter, "links": testLinks, "keyboard": testKeyboard, "layouts": testLayouts, "accessibility": testAccessibility,
			} {
				t.Run(topic, func(t *testing.T) {
					v := visit{t, tab, name, corrid}
					v.must(tab.Resize(1280, 800))
					test(v)
				})
			}
		})
	}
}

// A visit is one test's use of a browser.
type visit struct {
	*testing.T
	browser.Tab
	browser, corrid string
}

func (v visit) must(err error) {
	v.Helper()
	if err != nil {
		v.Fatal(err)
	}
}

// open shows the page for log, and returns its URL.
func (v visit) open(log string, args ...string) string {
	v.Helper()
	url := page.Write(v, v.corrid, log, args...)
	v.must(v.Open(url))
	v.eval("0") // a browser may drop the keys that come before its first frame
	return url
}

// eval returns the value of a JavaScript expression, once the page has been drawn.
func (v visit) eval(expression string) string {
	v.Helper()
	got, err := v.Eval(afterFrames(1, expression))
	v.must(err)
	return got
}

func afterFrames(n int, expression string) string {
	return `(async () => { for (let i = 0; i < ` + strconv.Itoa(n) + `; i++) await new Promise(requestAnimationFrame); return ` + expression + `; })()`
}

func (v visit) want(expression, want string) {
	v.Helper()
	if got := v.eval(expression); got != want {
		v.Errorf("%s\nis   %q\nwant %q", expression, got, want)
	}
}

// await is want for what a browser does in its own time, such as an answer from the clipboard.
func (v visit) await(expression, want string) {
	v.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		if v.eval(expression) == want {
			return
		}
	}
	v.want(expression, want)
}

func (v visit) wantIn(expression string, parts ...string) {
	v.Helper()
	got := v.eval(expression)
	for _, part := range parts {
		if !strings.Contains(got, part) {
			v.Errorf("%s\nis %q\nwhich lacks %q", expression, got, part)
		}
	}
}

// each is an expression for the values, joined by "|", that a function gives for the elements that match selector.
func each(selector, function string) string {
	return "Array.from(document.querySelectorAll(" + strconv.Quote(selector) + "), " + function + `).join("|")`
}

func texts(selector string) string {
	return each(selector, `e => e.textContent.replace(/\s+/g, " ").trim()`)
}

func (v visit) screenshot(name string) {
	v.Helper()
	if folder := os.Getenv("CORRID_SCREENSHOTS"); folder != "" {
		v.eval(afterFrames(5, "0"))
		png, err := v.Screenshot()
		v.must(err)
		v.must(os.WriteFile(filepath.Join(folder, v.browser+"-"+name+".png"), png, 0o600))
	}
}

// npmFile returns the path of a file that .ci/run installs from npm.
func npmFile(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(os.Getenv("CORRID_TOOLS"), "envs", "page", name)
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(tb, "%s is not installed: see install_page_tools in .ci/run, and set CORRID_TOOLS", name)
	}
	return path
}

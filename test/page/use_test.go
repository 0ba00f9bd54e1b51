package page_test

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/corrid/corrid/test/browser"
	"github.com/corrid/corrid/test/page"
)

const (
	focused   = `document.activeElement.querySelector(".message, .work").textContent`
	counted   = `document.querySelector("#count").value`
	clipboard = `navigator.clipboard.readText()`

	fitsAndCanBeTapped = `document.documentElement.scrollWidth <= innerWidth && (innerWidth > 700 ||
		Array.from(document.querySelectorAll(".hop, .chunk:first-child summary")).slice(0, 8).every(row => row.offsetHeight >= 44 &&
			row.querySelector(".work, .text").offsetWidth >= 40))`
)

// inSight is false if the focus is off the screen or under the tools, once scrolling has ended.
var inSight = afterFrames(5, `(({top, bottom}) => top >= document.querySelector(".tools").offsetHeight - 1 &&
	bottom <= innerHeight + 1)(document.activeElement.getBoundingClientRect())`)

var messages = texts(".record:not([hidden]) .message")

func testFilter(v visit) {
	v.open(page.Line(1, info, "orders", "a", "", "one", slog.String("order", "A-1"), slog.String("note", "the card has expired"))+
		page.Line(2, info, "orders", "a", "", "two", slog.String("order", "A-17"), slog.Float64("total", 5.5))+
		page.Line(3, slog.LevelWarn, "orders-db", "b", "a", "three of them", slog.String("preorder", "A-1"), slog.Group("http", "status", 404))+
		page.Line(4, info, "orders-db", "b", "a", `four order=A-1 why="no such row"`), page.ID)
	const four = `four order=A-1 why="no such row"`
	for filter, want := range map[string]string{
		"service=orders": "one|two", "level=warn": "three of them", "msg=three": "three of them", "MSG=Two": "two",
		"order=A-1": "one|" + four, `order="A-1"`: "one|" + four, "order=A-1* service=orders": "one|two", "service!=orders level=info": four,
		"note=card": "one", `note="card has exp`: "one", `note="rd has"`: "one", `"has expired"`: "one", "why=such": four,
		"status=404": "three of them", "total=5": "", "total=": "two", "(": "", "expired one": "one",
	} {
		v.eval(`Object.assign(document.querySelector("#filter"), {value: ` + strconv.Quote(filter) + `}).dispatchEvent(new Event("input"))`)
		if got := v.eval(messages); got != want {
			v.Errorf("%s finds %q, want %q", filter, got, want)
		}
	}
	v.must(v.Type(browser.Escape + "/two"))
	v.must(v.Click(".hop:last-child"))
	v.want(texts(".empty:not([hidden])"), "No record of “orders-db b” matches “two”. Show all")
	v.screenshot("empty")
	v.must(v.Click(".empty button"))
	v.want(counted, "4 records")
	v.want(focused, "one")
}

func testLinks(v visit) {
	url := v.open(page.LargeLog(), page.ID)
	v.must(v.Type("/item=2500" + browser.Enter + "l"))
	link := v.eval(`location.href`)
	v.await(clipboard, link)
	v.must(v.Open(url + link[len(url):]))
	v.wantIn(`document.activeElement.closest(".record[open]").textContent`, "item=2500")
	v.want(inSight, "true")

	// A link within the page undoes a filter that hides its record.
	v.must(v.Type("/nothing"))
	v.must(v.Click(".reason a"))
	v.await(`document.activeElement.matches("summary") && document.activeElement.textContent.includes("item=4490")`, "true")
	v.want(inSight, "true")
	v.screenshot("5000-error")
}

// keepNotices lists the page's notices in an attribute, since each goes away after a while.
const keepNotices = `new MutationObserver(() => { document.body.dataset.notices += document.querySelector("#toast").textContent; })
	.observe(document.querySelector("#toast"), {childList: true}), document.body.dataset.notices = ""`

func testKeyboard(v visit) {
	v.open(fiveRecords, page.ID)
	v.eval(keepNotices)
	for _, step := range []struct{ keys, expression, want string }{
		{"/ORDER=a-1017", messages, "order received"},
		{browser.Down + browser.Enter, `document.activeElement.parentElement.open`, "true"},
		{browser.Left, `document.activeElement.parentElement.open`, "false"},
		{browser.Escape, counted, "5 records"},
		{"j", focused, "charging card"},
		{"e", focused, "request panicked"},
		{"s", clipboard, "main.charge()\n\t/src/auth/token.go:42"},
		{"c", clipboard + `.then(text => /billing ERROR request panicked\n.*status=500\n.*token.go:42/s.test(text))`, "true"},
		{browser.NextStop + browser.NextStop + browser.NextStop + browser.Enter, `document.body.dataset.notices`, "Copied the stack.Copied the record.Copied the stack."},
		{"eee", focused, "request panicked"},
		{browser.End + "k", focused, "call failed"},
		{browser.Home + browser.Down + browser.Enter, counted, "3 of 5 records"},
		{browser.NextStop, focused, "charging card"},
	} {
		v.must(v.Type(step.keys))
		v.await(step.expression, step.want)
	}

	v.open(page.LargeLog(), page.ID)
	v.must(v.Type("/item=3000" + browser.Down + browser.Escape))
	v.want(counted, "5,000 records")
	v.wantIn(`document.activeElement.textContent`, "item=3000")
	v.want(inSight, "true")
	v.must(v.Type(browser.End))
	v.wantIn(`document.activeElement.textContent`, "200 in 5.10s")
	v.want(afterFrames(50, `document.querySelectorAll(".chunk.later").length`), "0")
	v.want(inSight, "true")
}

// inEachLook calls check in light and dark, on a wide screen and on a phone.
func (v visit) inEachLook(check func(name string)) {
	for _, theme := range [][2]string{{"light", "rgb(255, 255, 255)"}, {"dark", "rgb(20, 23, 28)"}} {
		if theme[0] == "dark" {
			v.must(v.Click("#theme"))
		}
		for _, width := range []int{375, 1280} {
			v.must(v.Resize(width, 800))
			v.want(`getComputedStyle(document.body).backgroundColor`, theme[1])
			check(fmt.Sprint(theme[0], "-", width))
		}
	}
}

func testLayouts(v visit) {
	for size, log := range map[string]string{"5": fiveRecords, "5000": page.LargeLog()} {
		v.open(log, page.ID)
		v.inEachLook(func(look string) {
			v.want(fitsAndCanBeTapped, "true")
			v.screenshot(size + "-" + look)
		})
	}
}

func testAccessibility(v visit) {
	axe, err := os.ReadFile(npmFile(v, "lib/node_modules/axe-core/axe.min.js"))
	v.must(err)
	const violations = `axe.run({rules: {"target-size": {enabled: true}}}).then(result =>
		result.violations.map(v => v.id + ": " + v.nodes.slice(0, 3).map(n => n.target + " " + n.failureSummary)).join("\n"))`
	for _, log := range []string{busyOrder + twoRequests, fiveRecords} {
		v.open(log, "-C", "1", "-e", page.ID, "-e", "req-bbb222", "-e", "req-ccc333")
		v.must(v.Click("#expand"))
		v.must(v.Click(".hop"))
		v.inEachLook(func(look string) {
			// Firefox gives each script a sandbox of its own, so axe goes in with its call.
			if got := v.eval(`(function () { const window = document.defaultView;` + string(axe) + "\n; const axe = window.axe; return " + violations + "})()"); got != "" {
				v.Errorf("%s: %s", look, got)
			}
		})
	}
}

func TestTheScriptPassesItsLinter(t *testing.T) {
	linter := npmFile(t, "bin/oxlint")
	cmd := exec.CommandContext(t.Context(), linter, "--deny-warnings", ".")
	cmd.Dir, cmd.Env = "../../cmd/corrid/internal/view/page", append(cmd.Environ(), "PATH="+filepath.Dir(linter))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

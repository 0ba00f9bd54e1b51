// Package browser drives real Chromium and Firefox on local files, for the
// tests and the benchmark of the page. Neither browser can look up a host.
package browser

import "testing"

// A Tab is one tab of a running browser.
type Tab interface {
	// Open loads a file: URL afresh, and waits until it has loaded.
	Open(url string) error
	// Eval returns the value of a JavaScript expression as text, once any promise has settled.
	Eval(expression string) (string, error)
	// Type presses each key in turn, as a person would. See [Enter] for those that are no character.
	Type(keys string) error
	// Click clicks the first element that a CSS selector matches.
	Click(selector string) error
	// Resize sets the size of the page. Firefox allows no width under about 500.
	Resize(width, height int) error
	// Screenshot returns a PNG of what is on the screen.
	Screenshot() ([]byte, error)
}

// The keys that are no character, as WebDriver numbers them.
const (
	NextStop = "\ue004" // the Tab key
	Enter    = "\ue006"
	Escape   = "\ue00c"
	End      = "\ue010"
	Home     = "\ue011"
	Left     = "\ue012"
	Down     = "\ue015"
)

// All starts each browser by its name. The browser ends with the test.
var All = map[string]func(testing.TB) Tab{"Chromium": Chromium, "Firefox": Firefox}

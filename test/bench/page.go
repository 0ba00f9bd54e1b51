package main

import (
	"strconv"
	"testing"

	"github.com/corrid/corrid/test/browser"
	"github.com/corrid/corrid/test/page"
	"github.com/corrid/corrid/test/servers"
)

// These are JavaScript. Each gives milliseconds, up to the frame after the one that shows the result.
const (
	drawn     = `new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))`
	slowestOf = `(async () => {
		const filter = document.querySelector("#filter");
		let slowest = 0;
		for (const text of ["i", "item=", "item=4", "item=4490", "service=billing", ""]) {
			const start = performance.now();
			filter.value = text;
			filter.dispatchEvent(new Event("input"));
			slowest = Math.max(slowest, await ` + drawn + ` - start);
		}
		return slowest;
	})()`
)

func init() {
	for _, name := range []string{"Chromium", "Firefox"} {
		register(
			comparison{name: "page of 5,000 records, opened in " + name, setup: onLargePage(name, drawn), must: limits{atMost(2000)}, aim: limits{atMost(1000)}},
			comparison{name: "page of 5,000 records, slowest key of a filter in " + name, setup: onLargePage(name, slowestOf), must: limits{atMost(300)}, aim: limits{atMost(100)}},
		)
	}
}

// onLargePage opens the page afresh in each round, and takes the figure that script gives.
func onLargePage(browserName, script string) func(testing.TB) (trial, trial) {
	return func(tb testing.TB) (ours, theirs trial) {
		url := page.Write(tb, servers.Build(tb, "cmd/corrid"), page.LargeLog(), page.ID)
		tab := browser.All[browserName](tb)
		return figure("ms", func() float64 {
			if err := tab.Open(url); err != nil {
				tb.Fatal(err)
			}
			text, err := tab.Eval(script)
			if err != nil {
				tb.Fatal(err)
			}
			ms, err := strconv.ParseFloat(text, 64)
			if err != nil {
				tb.Fatal(err)
			}
			return ms
		}), nil
	}
}

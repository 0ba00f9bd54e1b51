package browser

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/corrid/corrid/test/servers"
)

type chromium struct {
	ctx context.Context

	mu sync.Mutex
	// trouble holds the page's exceptions, and its requests for anything but itself. The next step returns it.
	trouble error
}

// Chromium starts Chromium. A step fails if the page has thrown an exception or tried to load something.
func Chromium(tb testing.TB) Tab {
	tb.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(servers.Program(tb, "chromium")),
		chromedp.NoSandbox, chromedp.DisableGPU, chromedp.StartTimeout(patience), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("disable-component-update", true))
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(tb.Context()), options...)
	tb.Cleanup(stop)
	c := new(chromium)
	c.ctx, stop = chromedp.NewContext(ctx, chromedp.WithListener(c.listen))
	tb.Cleanup(stop)
	err := c.do(chromedp.Navigate("about:blank"))
	if err == nil {
		_, err = chromedp.Call(c.ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	}
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		if err == nil {
			_, err = chromedp.Call(c.ctx, cdpbrowser.SetPermission,
				cdpbrowser.SetPermissionParams{Permission: &cdpbrowser.PermissionDescriptor{Name: name}, Setting: "granted"})
		}
	}
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func (c *chromium) listen(event any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		c.trouble = errors.Join(c.trouble, errors.New(e.ExceptionDetails.Text+" "+e.ExceptionDetails.Exception.Description))
	case *network.EventRequestWillBeSent:
		if url := e.Request.URL; e.Type != network.ResourceTypeDocument && !strings.HasPrefix(url, "data:") {
			c.trouble = errors.Join(c.trouble, errors.New("the page asked for "+url))
		}
	}
}

func (c *chromium) do(steps ...chromedp.Action[chromedp.Void]) error {
	return c.withTrouble(chromedp.Do(c.ctx, steps...))
}

func (c *chromium) withTrouble(err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	err, c.trouble = errors.Join(err, c.trouble), nil
	return err
}

func (c *chromium) Open(url string) error {
	return c.do(chromedp.Navigate("about:blank"), chromedp.Navigate(url))
}

func (c *chromium) Eval(expression string) (string, error) {
	text, err := chromedp.Run(c.ctx, chromedp.Evaluate[string]("Promise.resolve("+expression+").then(String)", chromedp.EvalAwaitPromise))
	return text, c.withTrouble(err)
}

var toChromedp = strings.NewReplacer(NextStop, kb.Tab, Enter, kb.Enter, Escape, kb.Escape, End, kb.End, Home, kb.Home, Left, kb.ArrowLeft, Down, kb.ArrowDown)

// Type gives a key its text as it goes down. chromedp would type it even if the page had used the key.
func (c *chromium) Type(keys string) error {
	for _, key := range toChromedp.Replace(keys) {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(c.ctx, input.DispatchKeyEvent, *event); err != nil {
				return err
			}
		}
	}
	return c.withTrouble(nil)
}

// Click fails at once if nothing matches, where chromedp's would wait for ever.
func (c *chromium) Click(selector string) error {
	middle, err := chromedp.Run(c.ctx, chromedp.Evaluate[[2]float64](`(element => {
		element.scrollIntoView({block: "nearest"});
		const box = element.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(document.querySelector(`+strconv.Quote(selector)+`))`))
	if err != nil {
		return fmt.Errorf("click %s: %w", selector, err)
	}
	return c.do(chromedp.MouseClickXY(middle[0], middle[1]))
}

func (c *chromium) Resize(width, height int) error {
	return c.do(chromedp.EmulateViewport(int64(width), int64(height)))
}

func (c *chromium) Screenshot() ([]byte, error) {
	return chromedp.Run(c.ctx, chromedp.CaptureScreenshot())
}

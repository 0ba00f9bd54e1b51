package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"testing"
	"time"

	"github.com/corrid/corrid/test/servers"
)

// firefox speaks Marionette: WebDriver's commands as JSON, each after its length and a colon.
type firefox struct {
	conn    net.Conn
	replies *bufio.Reader
}

type object = map[string]any

const patience = 3 * time.Minute

// Firefox starts Firefox.
func Firefox(tb testing.TB) Tab {
	tb.Helper()
	conn, err := new(net.Dialer).DialContext(tb.Context(), "tcp", servers.Firefox(tb).Addr)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = conn.Close() })
	f := &firefox{conn, bufio.NewReader(conn)}
	if err = f.read(new(object)); err == nil { // its greeting
		err = f.call("NewSession", object{"timeouts": object{"script": patience.Milliseconds()}}, nil)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

func (f *firefox) read(into any) error {
	_ = f.conn.SetDeadline(time.Now().Add(patience)) // a closed connection fails the read too
	var length int64
	if _, err := fmt.Fscanf(f.replies, "%d:", &length); err != nil {
		return err
	}
	return json.NewDecoder(io.LimitReader(f.replies, length)).Decode(into)
}

// call runs a command, and stores the value of its result unless value is nil.
func (f *firefox) call(command string, params object, value any) error {
	text, err := json.Marshal([]any{0, 1, "WebDriver:" + command, params})
	if err == nil {
		_, err = fmt.Fprintf(f.conn, "%d:%s", len(text), text)
	}
	var failure struct{ Error, Message string }
	if err == nil {
		err = f.read(&[]any{nil, nil, &failure, &struct{ Value any }{value}})
	}
	if err == nil && failure.Error != "" {
		err = fmt.Errorf("%s: %s: %s", command, failure.Error, failure.Message)
	}
	return err
}

func (f *firefox) Open(url string) error {
	if err := f.call("Navigate", object{"url": "about:blank"}, nil); err != nil {
		return err
	}
	return f.call("Navigate", object{"url": url}, nil)
}

func (f *firefox) Eval(expression string) (text string, err error) {
	err = f.call("ExecuteScript", object{"script": "return Promise.resolve(" + expression + ").then(String)", "args": []string{}}, &text)
	return text, err
}

func (f *firefox) Type(keys string) error {
	var presses []object
	for _, key := range keys {
		presses = append(presses, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return f.call("PerformActions", object{"actions": []object{{"type": "key", "id": "keyboard", "actions": presses}}}, nil)
}

func (f *firefox) Click(selector string) error {
	var element map[string]string
	err := f.call("FindElement", object{"using": "css selector", "value": selector}, &element)
	for _, id := range element {
		err = f.call("ElementClick", object{"id": id}, nil)
	}
	return err
}

func (f *firefox) Resize(width, height int) error {
	return f.call("SetWindowRect", object{"width": width, "height": height}, nil)
}

func (f *firefox) Screenshot() (png []byte, err error) {
	err = f.call("TakeScreenshot", object{"full": false}, &png)
	return png, err
}

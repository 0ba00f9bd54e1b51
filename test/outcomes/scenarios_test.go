package outcomes_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"testing/iotest"
	"time"
)

// An ending is how a request ends for its client.
type ending string

const (
	whole  ending = "a whole answer"
	broken ending = "a broken connection"
	left   ending = "nothing more, since it left"
)

// A scenario is one way for a request to end.
type scenario struct {
	name    string
	setting setting
	method  string // GET by default
	header  http.Header
	handle  func(c call, cue *cues)
	ending  ending
	want    fields // of the record, besides that it agrees with the client
	unknown bool   // the server cannot know what the client saw

	needsWriter, onlyHTTP1, onlyHTTP2 bool
	stopsServer                       bool // so it cannot share one with other requests
}

// cues let a handler time what its client and its server do.
type cues struct {
	hangUp     func()        // the client leaves
	gotHeader  chan struct{} // closed when the client has the header, or will get none
	done       chan struct{} // closed when the client has finished
	cancelBase func()
	drop       func()
}

const writeTimeout = 40 * time.Millisecond

var (
	large    = strings.Repeat("x", 1<<20)
	errStock = errors.New("out of stock")
)

func flush(c call) { _ = http.NewResponseController(c.w).Flush() }

func sends(status int, body string) func(call, *cues) {
	return func(c call, _ *cues) { c.send(status, body) }
}

// late waits until the write deadline is in force. That takes a timer, which a busy machine runs late.
func late(then func(call, *cues)) func(call, *cues) {
	return func(c call, cue *cues) {
		if time.Sleep(2 * writeTimeout); c.r.ProtoMajor == 2 {
			<-c.ctx.Done()
		} else {
			for conn := c.ctx.Value(connKey{}).(net.Conn); takesWrites(conn); {
				time.Sleep(time.Millisecond)
			}
		}
		then(c, cue)
	}
}

func takesWrites(conn net.Conn) bool {
	_, err := conn.Write(nil)
	return err == nil
}

func afterLeaving(then func(call, *cues)) func(call, *cues) {
	return func(c call, cue *cues) {
		cue.hangUp()
		<-c.ctx.Done()
		then(c, cue)
	}
}

func begun(then func(call, *cues)) func(call, *cues) {
	return func(c call, cue *cues) {
		c.send(http.StatusOK, "the start")
		flush(c)
		select {
		case <-cue.gotHeader:
		case <-c.ctx.Done(): // a write deadline has overtaken the header
		}
		then(c, cue)
	}
}

func hijacks(answer string) func(call, *cues) {
	return func(c call, _ *cues) {
		conn, _, err := http.NewResponseController(c.w).Hijack()
		if err != nil {
			c.send(http.StatusHTTPVersionNotSupported, "")
			return
		}
		_, _ = io.WriteString(conn, answer)
		conn.Close()
	}
}

func nothing(call, *cues)   {}
func fails(c call, _ *cues) { c.fail(errStock) }
func panics(call, *cues)    { panic(errStock) }
func aborts(call, *cues)    { panic(http.ErrAbortHandler) }

func writesUntilItFails(c call, _ *cues) {
	for {
		if _, err := io.WriteString(c.w, large); err != nil {
			return
		}
	}
}

var scenarios = []scenario{
	{name: "200", handle: sends(200, "hello"), ending: whole, want: fields{"msg": "request served", "error": "", "stream": ""}},
	{name: "nothing written", handle: nothing, ending: whole},
	{name: "204", handle: sends(204, ""), ending: whole},
	{name: "404", handle: sends(404, "no such order"), ending: whole},
	{name: "503", handle: sends(503, "later"), ending: whole, want: fields{"msg": "request failed"}},
	{name: "HEAD", method: http.MethodHead, handle: sends(200, "hello"), ending: whole},
	{name: "a large body", handle: sends(200, large), ending: whole},
	{name: "an error", handle: fails, ending: whole, want: fields{"status": "500", "error": errStock.Error()}},
	{name: "a 103 first", needsWriter: true, ending: whole, handle: func(c call, _ *cues) {
		c.w.WriteHeader(http.StatusEarlyHints)
		c.send(http.StatusNotFound, "no")
	}},
	{name: "only a 103 and a body", needsWriter: true, ending: whole, handle: func(c call, _ *cues) {
		c.w.WriteHeader(http.StatusEarlyHints)
		_, _ = io.WriteString(c.w, "hello")
	}},
	{name: "a second status", needsWriter: true, ending: whole, handle: func(c call, _ *cues) {
		c.send(http.StatusCreated, "made")
		c.w.WriteHeader(http.StatusInternalServerError)
	}},
	{name: "an event stream", needsWriter: true, ending: whole, want: fields{"stream": "true"}, handle: func(c call, _ *cues) {
		c.w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(c.w, "data: 1\n\n")
		flush(c)
	}},
	{name: "a copy whose source fails", needsWriter: true, ending: whole, handle: func(c call, _ *cues) {
		_, _ = io.Copy(c.w, iotest.TimeoutReader(strings.NewReader("the start")))
	}},
	{name: "less than Content-Length", needsWriter: true, ending: broken, handle: func(c call, _ *cues) {
		c.w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(c.w, "short")
	}},
	{name: "more than Content-Length", needsWriter: true, ending: broken, handle: func(c call, _ *cues) {
		c.w.Header().Set("Content-Length", "2")
		_, _ = io.WriteString(c.w, "too long")
	}},

	{name: "a write after WriteTimeout", needsWriter: true, setting: setting{writeTimeout: writeTimeout}, handle: late(sends(200, "hello")), ending: broken, want: fields{"status": ""}},
	{name: "a large write after WriteTimeout", needsWriter: true, setting: setting{writeTimeout: writeTimeout}, handle: late(sends(200, large)), ending: broken},
	{name: "a flush after WriteTimeout", needsWriter: true, setting: setting{writeTimeout: writeTimeout}, ending: broken, want: fields{"status": ""}, handle: late(func(c call, _ *cues) {
		c.w.Header().Set("Content-Length", "2")
		_, _ = io.WriteString(c.w, "ok")
		flush(c)
	})},
	{name: "a return after WriteTimeout", needsWriter: true, setting: setting{writeTimeout: writeTimeout}, handle: late(nothing), ending: broken},
	{name: "an error after WriteTimeout", needsWriter: true, setting: setting{writeTimeout: writeTimeout}, handle: late(fails), ending: broken},
	{name: "WriteTimeout during the body", needsWriter: true, setting: setting{writeTimeout: writeTimeout}, handle: begun(late(writesUntilItFails)), ending: broken},
	{name: "WriteTimeout lifted", needsWriter: true, onlyHTTP1: true, setting: setting{writeTimeout: writeTimeout}, ending: whole, handle: func(c call, _ *cues) {
		_ = http.NewResponseController(c.w).SetWriteDeadline(time.Time{})
		time.Sleep(2 * writeTimeout)
		c.send(200, "hello")
	}},
	{name: "a deadline of the handler's own", needsWriter: true, ending: broken, handle: func(c call, cue *cues) {
		_ = http.NewResponseController(c.w).SetWriteDeadline(time.Now().Add(writeTimeout))
		late(sends(200, "hello"))(c, cue)
	}},
	{name: "a read deadline of the handler's own", needsWriter: true, onlyHTTP1: true, ending: whole, handle: func(c call, _ *cues) {
		_ = http.NewResponseController(c.w).SetReadDeadline(time.Now())
		<-c.ctx.Done() // net/http cancels it when a read fails
		c.send(http.StatusRequestTimeout, "too slow")
	}},
	{name: "a write after an outer timeout", needsWriter: true, setting: setting{outerTimeout: time.Millisecond}, ending: whole, unknown: true, want: fields{"level": "ERROR"}, handle: func(c call, cue *cues) {
		<-cue.done
		c.send(200, "hello")
	}},
	{name: "a whole body before an outer timeout", needsWriter: true, setting: setting{outerTimeout: writeTimeout}, ending: whole, unknown: true, handle: func(c call, cue *cues) {
		c.w.Header().Set("Content-Length", strconv.Itoa(len(large)))
		c.send(200, large)
		<-cue.done
	}},
	{name: "a return after an outer timeout", needsWriter: true, setting: setting{outerTimeout: time.Millisecond}, ending: whole, unknown: true, want: fields{"level": "ERROR"}, handle: func(_ call, cue *cues) { <-cue.done }},

	{name: "the client left", needsWriter: true, handle: afterLeaving(nothing), ending: left, want: fields{"status": "499"}},
	{name: "the client left, then 502", needsWriter: true, handle: afterLeaving(sends(502, "")), ending: left, want: fields{"status": "499"}},
	{name: "the client left, then a flush", needsWriter: true, ending: left, want: fields{"status": "499"}, handle: afterLeaving(func(c call, _ *cues) {
		c.send(http.StatusBadGateway, "too late")
		flush(c)
	})},
	{name: "the client left, then an error", needsWriter: true, handle: afterLeaving(func(c call, _ *cues) { c.fail(context.Canceled) }), ending: left},
	{name: "the client left, then a proxy aborts", needsWriter: true, handle: afterLeaving(aborts), ending: left},
	{name: "the client left during the body", needsWriter: true, ending: left, want: fields{"status": "200"}, handle: begun(func(c call, cue *cues) {
		cue.hangUp()
		writesUntilItFails(c, cue)
	})},
	{name: "the client left a stream that was idle", needsWriter: true, handle: begun(afterLeaving(nothing)), ending: left, want: fields{"status": "200"}},
	{name: "the client had all and left", needsWriter: true, onlyHTTP1: true, ending: whole, want: fields{"msg": "request served"}, handle: func(c call, cue *cues) {
		c.w.Header().Set("Content-Length", "2")
		_, _ = io.WriteString(c.w, "ok")
		flush(c)
		<-cue.done
	}},

	{name: "a panic that is recovered", setting: setting{recovers: true}, handle: panics, ending: whole, want: fields{"status": "500", "panic": errStock.Error()}},
	{name: "a panic", needsWriter: true, handle: panics, ending: broken, want: fields{"status": "", "panic": errStock.Error()}},
	{name: "a panic during the body", needsWriter: true, handle: begun(panics), ending: broken, want: fields{"status": "200"}},
	{name: "an abort", needsWriter: true, handle: aborts, ending: broken, want: fields{"status": ""}},
	{name: "Goexit", needsWriter: true, handle: func(call, *cues) { runtime.Goexit() }, ending: broken, want: fields{"status": ""}},

	{name: "an upgrade", needsWriter: true, onlyHTTP1: true, header: http.Header{"Upgrade": {"chat"}, "Connection": {"Upgrade"}}, ending: whole, want: fields{"stream": "true"},
		handle: hijacks("HTTP/1.1 101 Switching Protocols\r\nUpgrade: chat\r\nConnection: Upgrade\r\n\r\n")},
	{name: "a hijack", needsWriter: true, onlyHTTP1: true, handle: hijacks("HTTP/1.1 418 Teapot\r\nContent-Length: 0\r\n\r\n"), ending: whole, unknown: true},
	{name: "a hijack that fails", needsWriter: true, onlyHTTP2: true, handle: hijacks(""), ending: whole},

	{name: "the base context is canceled", needsWriter: true, stopsServer: true, ending: whole, want: fields{"level": "ERROR", "status": "503"}, handle: func(c call, cue *cues) {
		cue.cancelBase()
		<-c.ctx.Done()
		c.send(http.StatusServiceUnavailable, "shutting down")
	}},
	{name: "the base context is canceled, then an error", needsWriter: true, stopsServer: true, ending: whole, want: fields{"status": "500"}, handle: func(c call, cue *cues) {
		cue.cancelBase()
		<-c.ctx.Done()
		c.fail(c.ctx.Err())
	}},
	{name: "the server closes", needsWriter: true, onlyHTTP1: true, stopsServer: true, ending: broken, handle: func(c call, cue *cues) {
		cue.drop()
		<-c.ctx.Done()
		c.send(200, "hello")
	}},
}

func (s scenario) fits(st stack) bool {
	return (st.netHTTP || !s.needsWriter) && (!s.onlyHTTP1 || !st.http2) && (!s.onlyHTTP2 || st.http2)
}

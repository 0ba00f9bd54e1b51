package view

import (
	"fmt"
	"io"
	"time"
)

const (
	// progressDelay keeps a quick search from flickering.
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
)

// ShowProgress keeps a line on terminal up to date with what status returns.
// The function that it returns erases the line.
func ShowProgress(terminal io.Writer, work string, status func() string) (end func()) {
	ended, erased := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(erased)
		widest := 0
		for wait := progressDelay; ; wait = progressInterval {
			select {
			case <-time.After(wait):
				line := work + ": " + status()
				widest = max(widest, len(line))
				fmt.Fprintf(terminal, "\r%-*s", widest, line)
			case <-ended:
				if widest > 0 {
					fmt.Fprintf(terminal, "\r%*s\r", widest, "")
				}
				return
			}
		}
	}()
	return func() {
		close(ended)
		<-erased
	}
}

package servers

import (
	"context"
	"fmt"
	"net"
	"testing"
)

// firefoxPrefs stop Firefox from looking up any host, and turn off what it would
// fetch in the background. The rest lets a test read the clipboard.
const firefoxPrefs = `user_pref("marionette.port", %d);
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("app.update.enabled", false);
user_pref("app.normandy.enabled", false);
user_pref("extensions.update.enabled", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("browser.region.update.enabled", false);
user_pref("browser.safebrowsing.update.enabled", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("toolkit.telemetry.enabled", false);
user_pref("dom.events.testing.asyncClipboard", true);
`

// Firefox starts a headless Firefox with a profile of its own. Its Addr speaks Marionette.
func Firefox(tb testing.TB) *Server {
	tb.Helper()
	program := Program(tb, "firefox-esr")
	s := newServer(tb, "firefox")
	s.write("user.js", fmt.Sprintf(firefoxPrefs, s.port))
	return s.start(daemon{
		argv: []string{program, "--headless", "--marionette", "--no-remote", "--profile", s.Dir},
		ready: func(ctx context.Context) error {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.Addr)
			if err != nil {
				return err
			}
			return conn.Close()
		},
	})
}

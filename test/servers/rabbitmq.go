package servers

import (
	"context"
	"strconv"
	"testing"

	"github.com/rabbitmq/amqp091-go"
)

// RabbitMQ starts a RabbitMQ without plugins. Its URL logs in as guest.
func RabbitMQ(tb testing.TB) *Server {
	tb.Helper()
	rabbit, epmd := Program(tb, "rabbitmq-server"), Program(tb, "epmd")
	s := newServer(tb, "rabbitmq")
	s.URL = "amqp://guest:guest@" + s.Addr + "/"
	epmdPort := reservePort(tb)
	s.env = append(s.env,
		// These flags also reach the helper VMs that RabbitMQ runs as it boots.
		"ERL_AFLAGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
		"ERL_EPMD_ADDRESS=127.0.0.1",
		"ERL_EPMD_PORT="+strconv.Itoa(epmdPort),
		"RABBITMQ_NODENAME=corrid@localhost",
		"RABBITMQ_DIST_PORT="+strconv.Itoa(reservePort(tb)),
		"RABBITMQ_CONF_ENV_FILE="+s.write("env.conf", ""),
		"RABBITMQ_CONFIG_FILE="+s.write("rabbitmq.conf", "listeners.tcp.1 = "+s.Addr+"\n"),
		"RABBITMQ_ADVANCED_CONFIG_FILE="+s.write("advanced.config", "[].\n"),
		"RABBITMQ_ENABLED_PLUGINS_FILE="+s.write("enabled_plugins", "[].\n"),
		"RABBITMQ_MNESIA_BASE="+s.path("data"),
		"RABBITMQ_LOG_BASE="+s.path("logs"),
		"RABBITMQ_LOGS=-",
		"RABBITMQ_PID_FILE="+s.path("pid"),
	)
	return s.start(
		// Erlang's name server: a shared one would outlive the test.
		daemon{argv: []string{epmd}, ready: answers(loopback(epmdPort), "", "")},
		daemon{argv: []string{rabbit}, ready: func(context.Context) error {
			conn, err := amqp091.DialConfig(s.URL, amqp091.Config{Dial: amqp091.DefaultDial(probeTimeout)})
			if err != nil {
				return err
			}
			defer conn.Close()
			_, err = conn.Channel()
			return err
		}},
	)
}

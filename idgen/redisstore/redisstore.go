package redisstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/corrid/corrid/idgen/sequence"
)

// A Counter is an integer at one key, advanced with INCRBY. It is safe for
// concurrent use.
type Counter struct {
	client        redis.UniversalClient
	keys          []string // the counter and, unless trustRestarts, the server that it is vouched for on
	trustRestarts bool
}

var _ sequence.Store = (*Counter)(nil)

// An Option configures [NewCounter].
type Option func(*Counter)

// WithTrustedRestarts makes a counter go on after any restart or failover that
// leaves its key in place, and use no other key and neither INFO nor CONFIG. It
// is for a service that never loses a confirmed write. On any other, a process
// that has just started can repeat numbers.
func WithTrustedRestarts() Option { return func(c *Counter) { c.trustRestarts = true } }

// NewCounter returns the counter at key. The client stays yours to close.
//
// The counter has a second key, which an ACL must allow too: "{orders}:server"
// for "orders", or "shop:{orders}:server" for a key with a hash tag, such as
// "shop:{orders}". On Redis Cluster, a key that holds "}" must have a hash tag.
func NewCounter(client redis.UniversalClient, key string, opts ...Option) *Counter {
	c := &Counter{client: client, keys: []string{key}}
	for _, opt := range opts {
		opt(c)
	}
	if !c.trustRestarts {
		c.keys = append(c.keys, serverKey(key))
	}
	return c
}

// serverKey returns a second key in the same cluster slot as key. The slot
// comes from the first braces if they hold anything, or else the whole key.
// A whole key that holds "}" cannot be put in braces, so its slot is missed.
func serverKey(key string) string {
	if _, rest, _ := strings.Cut(key, "{"); strings.Index(rest, "}") > 0 {
		return key + ":server"
	}
	return "{" + key + "}:server"
}

// identify names this run of the server. run_id changes with every start, and
// master_replid2 with every promotion, even back to a server that never stopped.
const identify = `
local function identify()
	return string.match(redis.call('INFO', 'server'), 'run_id:(%x+)') .. '/' ..
		string.match(redis.call('INFO', 'replication'), 'master_replid2:(%x+)')
end
local check = ARGV[1] == 'check'
`

// neverPromoted ends the name of a server that remembers no promotion.
const neverPromoted = "/0000000000000000000000000000000000000000"

// refused takes the place of a server's name until the counter is seeded again.
// The signs of a loss pass: a restart hides a promotion, and the settings can be
// mended after the writes have gone.
const refused = "refused"

// claimScript adds ARGV[2]. If the server has changed and is now ARGV[3], it
// first stores the verdict ARGV[4], which is that name or refused. Counts travel
// as text, because Lua's numbers have only 53 bits.
var claimScript = redis.NewScript(identify + `
if redis.call('EXISTS', KEYS[1]) == 0 then return {'missing', ''} end
if check then
	local server, vouched = identify(), redis.call('GET', KEYS[2])
	if not vouched then return {'missing', ''} end
	if vouched ~= server and vouched ~= '` + refused + `' then
		if server ~= ARGV[3] then return {'changed', server} end
		vouched = ARGV[4]
		redis.call('SET', KEYS[2], vouched)
	end
	if vouched ~= server then
		local cluster = string.find(redis.call('INFO', 'cluster'), 'cluster_enabled:1')
		return {cluster and 'refused in a cluster' or 'refused', server}
	end
end
redis.call('INCRBY', KEYS[1], ARGV[2])
return {'claimed', redis.call('GET', KEYS[1])}`)

// seedScript raises the counter to ARGV[2], and vouches for the server.
var seedScript = redis.NewScript(identify + `
local server = check and identify()
redis.call('INCRBY', KEYS[1], 0) -- creates it, or fails if it is not an integer
local count, least = redis.call('GET', KEYS[1]), ARGV[2]
if string.sub(count, 1, 1) == '-' or #count < #least or (#count == #least and count < least) then
	redis.call('SET', KEYS[1], least)
end
redis.call('PERSIST', KEYS[1])
if check then redis.call('SET', KEYS[2], server) end
return 'seeded'`)

func (c *Counter) run(ctx context.Context, script *redis.Script, n int64, server, verdict string) *redis.Cmd {
	mode := "check"
	if c.trustRestarts {
		mode = "trust"
	}
	return script.Run(ctx, c.client, c.keys, mode, n, server, verdict)
}

// Seed makes the counter usable, with first as its next number unless it is
// already past that. It is your word that no number from first up was ever
// issued, so call it by hand or from a migration, never when a service starts.
func (c *Counter) Seed(ctx context.Context, first int64) error {
	if first < 1 {
		return c.wrap(fmt.Errorf("the first number must be at least 1, not %d", first))
	}
	return c.wrap(c.explain(c.run(ctx, seedScript, first-1, "", "").Err()))
}

// Claim takes exactly n numbers. It fails with [sequence.ErrBackwards] if the
// counter needs seeding.
func (c *Counter) Claim(ctx context.Context, n int64) (sequence.Range, error) {
	n = max(n, 1)
	last, err := c.add(ctx, n, "", "")
	if err != nil {
		return sequence.Range{}, c.wrap(err)
	}
	return sequence.Range{First: last - n + 1, Count: n}, nil
}

// add returns the counter after adding n. Unless server is "", verdict is what
// judge made of it.
func (c *Counter) add(ctx context.Context, n int64, server, verdict string) (int64, error) {
	reply, err := c.run(ctx, claimScript, n, server, verdict).StringSlice()
	if err != nil {
		return 0, c.explain(err)
	}
	switch outcome, value := reply[0], reply[1]; {
	case outcome == "claimed":
		return strconv.ParseInt(value, 10, 64)
	case outcome == "missing":
		return 0, fmt.Errorf("%w: it was never seeded, or Redis has lost it; seed it above every number issued", sequence.ErrBackwards)
	case outcome == "changed" && server == "":
		if verdict, err = c.judge(ctx, value); err != nil {
			return 0, err
		}
		return c.add(ctx, n, value, verdict)
	case outcome == "refused in a cluster":
		return 0, fmt.Errorf("%w: it is now on server %s, after a reshard that moved its slot, a restart or a failover; "+
			"if there was only a reshard, seed it with 1, which keeps the count; otherwise seed it above every number issued",
			sequence.ErrBackwards, value)
	default:
		return 0, fmt.Errorf("%w: Redis has failed over, or restarted without appendfsync always, and is now server %s; "+
			"seed the counter above every number issued", sequence.ErrBackwards, value)
	}
}

// judge returns the name of a changed server if it has only restarted and syncs
// every write, and otherwise refused.
func (c *Counter) judge(ctx context.Context, server string) (string, error) {
	if !strings.HasSuffix(server, neverPromoted) {
		return refused, nil
	}
	config, err := c.settings(ctx, server)
	if err != nil {
		return "", fmt.Errorf("%w: it is now on server %s, which did not say whether it syncs every write: %w",
			sequence.ErrBackwards, server, err)
	}
	if config["appendonly"] != "yes" || config["appendfsync"] != "always" || config["no-appendfsync-on-rewrite"] != "no" {
		return refused, nil
	}
	return server, nil
}

// settings returns the persistence settings of the named server. A Cluster or
// Ring client would send CONFIG GET to any of its nodes, so each is asked its name.
func (c *Counter) settings(ctx context.Context, server string) (map[string]string, error) {
	const pattern = "*append*"
	nodes, ok := c.client.(interface {
		ForEachShard(context.Context, func(context.Context, *redis.Client) error) error
	})
	if !ok {
		return c.client.ConfigGet(ctx, pattern).Result()
	}
	runID, _, _ := strings.Cut(server, "/")
	var found atomic.Pointer[redis.MapStringStringCmd]
	err := nodes.ForEachShard(ctx, func(ctx context.Context, node *redis.Client) error {
		info, err := node.Info(ctx, "server").Result()
		if strings.Contains(info, "run_id:"+runID) {
			found.Store(node.ConfigGet(ctx, pattern))
		}
		return err
	})
	if reply := found.Load(); reply != nil {
		return reply.Result()
	}
	return nil, cmp.Or(err, errors.New("the client does not know that node"))
}

// aclRefusal matches the ways in which Redis and Valkey say that an ACL forbids
// a key or a command, in a script or outside one.
var aclRefusal = regexp.MustCompile(`NOPERM|ACL failure|user executing the script`)

// explain adds the cause to an error of Redis's that does not name it.
func (c *Counter) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case redis.HasErrorPrefix(err, "CROSSSLOT"):
		return fmt.Errorf(`%w: on Redis Cluster, a key that is empty or holds "}" must have a hash tag, as "shop:{orders}" has`, err)
	case aclRefusal.MatchString(err.Error()):
		commands := "EVAL, EVALSHA, EXISTS, GET, SET, INCRBY and PERSIST"
		if !c.trustRestarts {
			commands = "INFO, CONFIG GET, " + commands
		}
		return fmt.Errorf("%w: the user's ACL must allow the keys %q and the commands %s", err, c.keys, commands)
	}
	return err
}

func (c *Counter) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("redisstore: counter %q: %w", c.keys[0], err)
}

package corridvet

import "regexp"

// A guess is something that a name suggests.
type guess struct{ *regexp.Regexp }

// Every guess from a name is in this table. The flag -all stops them from
// hiding findings. They still hold back fixes.
var (
	// Functions and methods that start or stop the program.
	lifecycleName = named(`main|init|onstart|onstop|shutdown|serve|listenandserve|gracefulshutdown|automigrate|loadconfig|` +
		`(start|run|stop|shutdown)\w*(server|worker|consumer|scheduler|migration)s?`)
	// The same, unless it is a method with more parameters than a context, which may be an RPC.
	controlName = named(`start|stop|run|close`)
	setUpName   = startingWith(`init|initialize|setup|bootstrap|migrate|seed`)
	// Functions that make a part of the program. NewOrder makes something for a request.
	constructorName = named(`(new|must)(\w*(app|application|cache|client|config|conn|connection|consumer|controller|database|db|exporter|` +
		`handler|logger|manager|middleware|pool|producer|provider|repo|repository|router|server|service|storage|store|tracer|worker))?|connect\w*`)

	// Calls that keep a callback, and run it for other requests.
	registersName = startingWith(`subscribe|register|handle`)
	// Calls that make something that outlives the request, and may keep their context.
	longLivedName = startingWith(`dial|connect|open|listen|consume|subscribe|watch|start|run|serve|loop|close|shutdown|wait`)
	// Calls that take a context only for the user's hooks or, as NATS's flush does, for a deadline.
	sendsNothingName = startingWith(`marshal|unmarshal|encode|decode|parse|validate|validator|flush`)

	// Types whose Context method is about one piece of work, and not about the program.
	workName = named(`\w*(message|msg|record|delivery|event|job|task|request)`)
	// Types of the module's own that are loggers.
	loggerName = named(`\w*log(ger)?`)
	// In files that are read without types: variables that hold a context, a database, and neither.
	contextName     = named(`\w*(ctx|context)`)
	databaseName    = named(`\w*(db|tx|orm|database)`)
	notDatabaseName = named(`r|\w*(req|request|log|logger|logrus|entry|errgroup)`)
)

// named matches a whole name, in any case.
func named(names string) guess { return guess{regexp.MustCompile(`^(?i:` + names + `)$`)} }

// startingWith matches the first word of a camel-case name.
func startingWith(words string) guess {
	return guess{regexp.MustCompile(`^(?i:` + words + `)($|[^a-z])`)}
}

// hides reports whether a finding is left out because of name.
func (c *checker) hides(g guess, name string) bool { return !c.all && g.MatchString(name) }

package corridvet

import "go/types"

// An api is a set of functions and methods: their names, by package.
type api map[string][]string

func (a api) has(obj types.Object) bool { return is(obj, pathOf(obj), a[pathOf(obj)]...) }

// The parts of corrid that the checks know.
var (
	givesID = api{
		correlationPath:                {"WithID", "Ensure", "Start", "StartFromEnv", "StartFromFileName", "Extract", "Run", "BeginCall"},
		corridPath + "/amqp":           {"Extract"},
		corridPath + "/kafka":          {"Extract"},
		corridPath + "/kafka/saramamw": {"Extract"},
	}
	sendsID = api{correlationPath: {"Inject"}}
	readsID = api{correlationPath: {"FromContext", "AppendAttrs"}, logctxPath: {"Batch"}}

	bindsLogger = api{logctxPath: {"Logger"}, zapctxPath: {"Logger"}, zerologctxPath: {"Logger"}, logrusctxPath: {"Logger"}}
	hooksSlog   = api{corridPath: {"Setup"}, logctxPath: {"NewHandler"}}
	setsUp      = api{corridPath: {"Setup"}, logctxPath: {"NewHandler"}, correlationPath: {"New", "SetDefault"}}
	wiresServer = api{
		httpmwPath: {"Handler", "Middleware"}, ginmwPath: {"Middleware"}, echomwPath: {"Middleware"},
		echo5mwPath: {"Middleware"}, corridPath + "/connectmw": {"Handler"},
	}
)

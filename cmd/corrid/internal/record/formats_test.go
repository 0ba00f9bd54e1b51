package record_test

import (
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

var calendar = record.Calendar{Written: time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)}

func parse(text string) []record.Record {
	var lines []record.Line
	for raw := range strings.SplitSeq(text, "\n") {
		lines = append(lines, record.Unwrap(raw))
	}
	parser := record.Parser{Calendar: calendar, Service: "file"}
	var records []record.Record
	for r := range parser.Records(lines, 1) {
		records = append(records, *r)
	}
	return records
}

// describe gives "time|service|level|message|fields", leaving out the date if it is 1 March 2026.
func describe(r record.Record) string {
	stamp := ""
	if !r.Time.IsZero() {
		stamp = strings.TrimPrefix(r.Time.Format("2006-01-02T15:04:05.999999999"), "2026-03-01T")
	}
	var fields []string
	for _, f := range r.Fields {
		fields = append(fields, f.Key+"="+f.Value)
	}
	return strings.Join([]string{stamp, r.Service, r.Level, r.Message, strings.Join(fields, " ")}, "|")
}

// formats has a line for each format. All are fuzz seeds too.
var formats = []struct{ name, line, want string }{
	{"slog JSON", `{"time":"2026-03-01T12:00:00.12Z","level":"INFO","msg":"paid","service":"pay","id":"X"}`, "12:00:00.12|pay|INFO|paid|id=X"},
	{"a record as a string under any key", `{"topic":"logs","value":"{\"level\":\"error\",\"msg\":\"paid\"}","timestamp":1772366400120}`, "12:00:00.12|file|ERROR|paid|topic=logs"},
	{"a payload after a guessed time", `{"created_at":"2026-03-01T12:00:00Z","line":"paid"}`, "12:00:00|file||paid|"},
	{"the same, with a field after it", `{"created_at":"2026-03-01T12:00:00Z","line":"paid","user":"bob"}`, "12:00:00|file||paid|user=bob"},
	{"data as a string", `{"time":"2026-03-01T12:00:00Z","value":"{\"msg\":\"paid\"}"}`, `12:00:00|file|||value={"msg":"paid"}`},
	{"CloudNativePG", `{"level":"info","ts":"2026-03-01T12:00:00Z","msg":"record","record":{"log_time":"2026-03-01 12:00:00.120 UTC","error_severity":"ERROR","message":"deadlock"}}`, "12:00:00.12|file|ERROR|deadlock|"},
	{"PostgreSQL, time further in", `[123] app@shop 2026-03-01 12:00:00.120 UTC ERROR:  deadlock`, "12:00:00.12|file|ERROR|deadlock|prefix=[123] app@shop"},
	{"Apache's error log", `[Sun Mar 01 12:00:00.120000 2026] [proxy:error] [pid 1] refused`, "12:00:00.12|file|ERROR|[proxy:error] [pid 1] refused|"},
	{"ClickHouse", `2026.03.01 12:00:00.120000 [ 1 ] {q} <Error> refused`, "12:00:00.12|file|ERROR|[ 1 ] {q} <Error> refused|"},
	{"XML is no level", `2026/03/01 12:00:00 got <Error><Code>1</Code>`, "12:00:00|file||got <Error><Code>1</Code>|"},
	{"Application Insights", `{"timestamp":"2026-03-01T12:00:00Z","message":"paid","severityLevel":3}`, "12:00:00|file|ERROR|paid|severityLevel=3"},
	{"PowerShell", `{"TimeCreated":"\/Date(1772366400120)\/","Message":"paid"}`, "12:00:00.12|file||paid|"},
	{"pm2", `0|pay  | {"time":"2026-03-01T12:00:00Z","msg":"paid"}`, "12:00:00|pay||paid|"},
	{"logfmt", `time=2026-03-01T12:00:00.120Z level=INFO msg="was paid" id=X`, "12:00:00.12|file|INFO|was paid|id=X"},
	{"logfmt, loosely", `ts=2026-03-01T12:00:00Z level=warning msg="a\x1bb" url=/?id=X`, "12:00:00|file|WARN|a\x1bb|url=/?id=X"},
	{"zap", `{"level":"info","ts":1772366400.12,"msg":"paid","id":"X"}`, "12:00:00.12|file|INFO|paid|id=X"},
	{"zap development", `{"L":"WARN","T":"2026-03-01T12:00:00.120Z","M":"paid"}`, "12:00:00.12|file|WARN|paid|"},
	{"zap console", "2026-03-01T13:00:00.120+0100\tINFO\tpay/main.go:9\tpaid\t{\"id\":\"X\"}", "12:00:00.12|file|INFO|paid|id=X caller=pay/main.go:9"},
	{"zap console, Unix time", "1.77236640012e+09\t\x1b[31merror\x1b[0m\tpaid", "12:00:00.12|file|ERROR|paid|"},
	{"zerolog", `{"level":"info","id":"X","time":"2026-03-01T12:00:00Z","message":"paid"}`, "12:00:00|file|INFO|paid|id=X"},
	{"zerolog console", "\x1b[90m12:00PM\x1b[0m \x1b[32mINF\x1b[0m paid id=X", "|file|INFO|paid id=X|"},
	{"pino", `{"level":30,"time":1772366400120,"name":"pay","id":"X","msg":"paid"}`, "12:00:00.12|pay|INFO|paid|id=X"},
	{"Serilog", `{"@t":"2026-03-01T12:00:00.1200000Z","@mt":"paid","@tr":"X"}`, "12:00:00.12|file|INFO|paid|@tr=X"},
	{"ECS", `{"@timestamp":"2026-03-01T12:00:00.120Z","log.level":"info","message":"paid","service":{"name":"pay"},"trace.id":"X"}`, "12:00:00.12|pay|INFO|paid|trace.id=X"},
	{"GCP", `{"timestamp":"2026-03-01T12:00:00.12Z","severity":"INFO","textPayload":"paid","trace":"projects/demo/traces/X"}`, "12:00:00.12|file|INFO|paid|trace=projects/demo/traces/X"},
	{".NET JSON", `{"Timestamp":"2026-03-01T13:00:00+01:00","LogLevel":"Information","Message":"paid"}`, "12:00:00|file|INFO|paid|"},
	{"GCP in seconds and nanos", `{"timestamp":{"seconds":1772366400,"nanos":5000000},"severity":"INFO","message":"paid"}`, "12:00:00.005|file|INFO|paid|"},
	{"log4j JsonLayout", `{"instant":{"epochSecond":1772366400,"nanoOfSecond":120000000},"level":"INFO","message":"paid"}`, "12:00:00.12|file|INFO|paid|"},
	{"structlog", `{"event":"paid","levelname":"CRITICAL","asctime":"2026-03-01 12:00:00,120"}`, "12:00:00.12|file|FATAL|paid|"},
	{"log4j JSON", `{"timeMillis":1772366400120,"level":"WARN","message":"paid"}`, "12:00:00.12|file|WARN|paid|"},
	{"log15", `t=2026-03-01T12:00:00+0000 lvl=eror msg=paid`, "12:00:00|file|ERROR|paid|"},
	{"Monolog JSON", `{"message":"paid","level":400,"level_name":"ERROR","datetime":"2026-03-01T12:00:00+00:00"}`, "12:00:00|file|ERROR|paid|level=400"},
	{"hclog", `{"@level":"debug","@message":"paid","@module":"pay","@timestamp":"2026-03-01T12:00:00Z"}`, "12:00:00|pay|DEBUG|paid|"},
	{"GELF", `{"short_message":"paid","timestamp":1772366400.12,"level":3}`, "12:00:00.12|file|ERROR|paid|"},
	{"nginx JSON", `{"time_local":"01/Mar/2026:12:00:00 +0000","status":200}`, "12:00:00|file|||status=200"},
	{"Fluent Bit", `{"date":1772366400.12,"log":"{\"level\":\"warn\",\"msg\":\"paid\"}","kubernetes":{"container_name":"pay"}}`, "12:00:00.12|pay|WARN|paid|"},
	{"OTLP", `{"resourceLogs":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"pay"}}]},"scopeLogs":[{"logRecords":[{"timeUnixNano":"0","observedTimeUnixNano":"1772366400120000000","severityNumber":17,"body":{"stringValue":"paid"},"attributes":[{"key":"n","value":{"intValue":"2"}}],"traceId":"X"}]}]}]}`, "12:00:00.12|pay|ERROR|paid|n=2 traceId=X"},
	{"Go log", `2026/03/01 12:00:00 INFO paid id=X`, "12:00:00|file|INFO|paid id=X|"},
	{"Go log with a prefix", `pay: 2026/03/01 12:00:00.120000 payment failed: X`, "12:00:00.12|file||payment failed: X|tags=pay:"},
	{"Gin", `[GIN] 2026/03/01 - 12:00:00 | 200 | GET /X`, "12:00:00|file||200 | GET /X|tags=[GIN]"},
	{"Spring Boot", `2026-03-01T12:00:00.120Z  INFO 7 --- [pay] [exec-1] [X-00000000000000a1] c.e.Pay : paid`, "12:00:00.12|pay|INFO|paid|pid=7 thread=exec-1 trace_id=X span_id=00000000000000a1 logger=c.e.Pay"},
	{"Spring Boot 2", `2026-03-01 12:00:00.120 ERROR 7 --- [           main] c.e.Pay      : paid X`, "12:00:00.12|file|ERROR|paid X|pid=7 thread=main logger=c.e.Pay"},
	{"Spring Boot with IDs of its own", `2026-03-01T12:00:00.120Z  INFO 7 --- [pay] [exec-1] [X,a1,b2] c.e.Pay   : paid`, "12:00:00.12|pay|INFO|paid|pid=7 thread=exec-1 correlation_id=X trace_id=a1 span_id=b2 logger=c.e.Pay"},
	{"a backspace before the time", "INFO:\t\b2026-03-01 12:00:00,120 pay:27 [X] paid", "12:00:00.12|file|INFO|pay:27 [X] paid|"},
	{"Python", `2026-03-01 12:00:00,120 INFO pay paid X`, "12:00:00.12|file|INFO|pay paid X|"},
	{"Python cookbook", `2026-03-01 12:00:00,120 - pay - WARNING - paid X`, "12:00:00.12|file|WARN|pay - WARNING - paid X|"},
	{"Python default", `ERROR:pay:paid X`, "|file|ERROR|pay:paid X|"},
	{"level first", `[WARN ] 2026-03-01 12:00:00.120 paid X`, "12:00:00.12|file|WARN|paid X|"},
	{"Ruby", `E, [2026-03-01T12:00:00.120000 #7] ERROR -- pay: paid X`, "12:00:00.12|pay|ERROR|paid X|pid=7"},
	{"klog", `I0301 12:00:00.120000       7 pay.go:9] "paid" id="X"`, "12:00:00.12|file|INFO|paid|id=X pid=7 caller=pay.go:9"},
	{"nginx, Apache", `192.0.2.1 - - [01/Mar/2026:12:00:00 +0000] "GET /pay HTTP/1.1" 200 2 "-" "curl" X`, `12:00:00|file||"GET /pay HTTP/1.1" 200 2 "-" "curl" X|client=192.0.2.1`},
	{"nginx errors", `2026/03/01 12:00:00 [error] 7#7: *1 refused X`, "12:00:00|file|ERROR|7#7: *1 refused X|"},
	{"Envoy", `[2026-03-01T12:00:00.120Z] "GET /pay HTTP/1.1" 200 - 0 2 5 4 "-" "curl" "X"`, `12:00:00.12|file||"GET /pay HTTP/1.1" 200 - 0 2 5 4 "-" "curl" "X"|status=200 duration_ms=5 request_id=X`},
	{"WebLogic", `####<Mar 1, 2026 6:00:00,120 AM CST> <Error> <HTTP> <node1> <pay> <[ACTIVE] ExecuteThread: '1'> <<WLS Kernel>> <> <a1> <1772366400120> <[rid: 0] > <BEA-101020> <failed>`,
		"12:00:00.12|file|ERROR|<failed>|subsystem=HTTP host=node1 server=pay thread=[ACTIVE] ExecuteThread: '1' user=WLS Kernel context_id=a1 attributes=[rid: 0]  message_id=BEA-101020"},
	{"WebLogic's console", `<Mar 1, 2026, 12:00:00,120 PM UTC> <Notice> <Server> <BEA-002613> <up>`, "12:00:00.12|file|NOTICE|<up>|subsystem=Server message_id=BEA-002613"},
	{"java.util.logging", "Mar 01, 2026 1:00:00\u202fPM a.Pay charge\nSEVERE: declined", "13:00:00|file|ERROR|declined|logger=a.Pay charge"},
	{"Spring Boot with its name by the trace", `2026-03-01T12:00:00Z  INFO 7 --- [exec-1] [pay-v2,a1,b2] c.e.Pay : paid`, "12:00:00|pay-v2|INFO|paid|pid=7 thread=exec-1 trace_id=a1 span_id=b2 logger=c.e.Pay"},
	{"a template", `{"@t":"2026-03-01T12:00:00Z","@mt":"{{{N:0.0}}} for {@Who} {Other}","N":2,"Who":"ann"}`, "12:00:00|file|INFO|{2} for ann {Other}|N=2 Who=ann"},
	{"PSR-3's template", `{"message":"paid {n}","context":{"n":2}}`, "|file||paid 2|context.n=2"},
	{"a small level of no known schema", `{"level":1,"msg":"paid"}`, "|file|1|paid|"},
	{"Nextcloud", `{"reqId":"X","level":1,"remoteAddr":"a","message":"paid"}`, "|file|INFO|paid|reqId=X remoteAddr=a"},
	{"Squid", `1772366400.120 5 192.0.2.1 X`, "12:00:00.12|file||5 192.0.2.1 X|"},
	{"syslog 3164", `<14>Mar  1 12:00:00 node1 pay[7]: paid X`, "12:00:00|pay|INFO|paid X|host=node1 pid=7"},
	{"rsyslog around JSON", `2026-03-01T13:00:00.12+01:00 node1 pay: {"level":"error","msg":"paid"}`, "12:00:00.12|pay|ERROR|paid|host=node1"},
	{"syslog 5424", `<11>1 2026-03-01T12:00:00.120Z node1 pay 7 - [req@32473 id="X\]"] paid`, "12:00:00.12|pay|ERROR|paid|host=node1 pid=7 id=X]"},
	{"journalctl", `{"__REALTIME_TIMESTAMP":"1772366400120000","PRIORITY":"6","_SYSTEMD_UNIT":"pay.service","MESSAGE":"paid X"}`, "12:00:00.12|pay|INFO|paid X|"},
	{"journalctl with bytes", `{"__REALTIME_TIMESTAMP":"1772366400120000","_COMM":"pay","MESSAGE":[27,91,109,111,107],"ID":"X"}`, "12:00:00.12|pay||ok|ID=X"},
	{"Docker", `{"log":"paid X\n","stream":"stdout","time":"2026-03-01T12:00:00.12Z"}`, "12:00:00.12|file||paid X|"},
	{"CRI", `2026-03-01T12:00:00.120000000Z stdout F paid X`, "12:00:00.12|file||paid X|"},
	{"kubectl", `[pod/pay-abc/app] 2026-03-01T12:00:00.120000000Z paid X`, "12:00:00.12|pay-abc||paid X|"},
	{"compose", `pay-1  | 2026-03-01T12:00:00.120000000Z paid X`, "12:00:00.12|pay-1||paid X|"},
	{"compose in colour", "\x1b[36mpay-1  | \x1b[0m2026-03-01T12:00:00.120Z  WARN paid X", "12:00:00.12|pay-1|WARN|paid X|"},
	{"pretty JSON", "{\n  \"time\": \"2026-03-01T12:00:00Z\",\n  \"msg\": \"paid\"\n}", "12:00:00|file||paid|"},
	{"pretty journal", "{\n\t\"__REALTIME_TIMESTAMP\" : \"1772366400120000\",\n\t\"MESSAGE\" : \"paid\"\n}", "12:00:00.12|file||paid|"},

	// A prefix
	{"stern", `pay-6d5f7c9b84-x2k4p billing {"time":"2026-03-01T12:00:00.12Z","level":"warn","msg":"paid"}`, "12:00:00.12|billing|WARN|paid|"},
	{"stern, all namespaces, in colour", "shop \x1b[96mpay-6d5f7c9b84-x2k4p\x1b[0m \x1b[36mapp\x1b[0m level=warn msg=paid", "|pay|WARN|paid|"},
	{"stern around text", `pay-6d5f7c9b84-x2k4p pay 2026-03-01 12:00:00,120 ERROR paid`, "12:00:00.12|pay|ERROR|paid|"},
	{"stern with times", `pay-6d5f7c9b84-x2k4p pay 2026-03-01T12:00:00.120000000Z {"msg":"paid"}`, "12:00:00.12|pay||paid|"},
	{"stern on a StatefulSet", `db-0 ledger 03-01 12:00:00 {"ts":1772366400.12,"msg":"paid"}`, "12:00:00.12|ledger||paid|prefix=db-0 ledger"},
	{"stern, a vague container", `+ pay-0 app {"level":"info","msg":"paid"}`, "|pay|INFO|paid|prefix=+ pay-0 app"},
	{"kail", `shop/pay-6d5f7c9b84-x2k4p[app]: {"level":"info","msg":"paid"}`, "|pay|INFO|paid|prefix=shop/pay-6d5f7c9b84-x2k4p[app]:"},
	{"kubetail", `[pay-6d5f7c9b84-x2k4p] {"level":"info","msg":"paid"}`, "|pay|INFO|paid|prefix=[pay-6d5f7c9b84-x2k4p]"},
	{"aws logs tail", `2026-03-01T12:00:00.120000+00:00 ecs/pay/0a1b2c3d level=info msg=paid`, "12:00:00.12|pay|INFO|paid|prefix=ecs/pay/0a1b2c3d"},
	{"aws logs tail, short", `2026-03-01T12:00:00 {"time":"2026-03-01T12:00:00.12Z","msg":"paid"}`, "12:00:00.12|file||paid|"},
	{"aws logs tail around text", `2026-03-01T12:00:00.120000+00:00 ecs/pay/0a1b2c3d ERROR paid`, "12:00:00.12|pay|ERROR|paid|prefix=ecs/pay/0a1b2c3d"},
	{"awslogs", `/aws/lambda/pay 2026/03/01/[$LATEST]0a1b2c3d {"level":"info","msg":"paid"}`, "|pay|INFO|paid|prefix=/aws/lambda/pay 2026/03/01/[$LATEST]0a1b2c3d"},
	{"Lambda", "2026-03-01T12:00:00.120Z\t0a1b2c3d-1111-2222-3333-444455556666\tINFO\t{\"level\":\"warn\",\"msg\":\"paid\"}", "12:00:00.12|file|WARN|paid|prefix=0a1b2c3d-1111-2222-3333-444455556666"},
	{"logcli", `2026-03-01T12:00:00Z {app="pay", level="warn"} ts=2026-03-01T12:00:00.12Z msg=paid`, "12:00:00.12|pay|WARN|paid|app=pay level=warn"},
	{"logcli with no labels", `2026-03-01T12:00:00Z {} {"level":"info","msg":"paid"}`, "12:00:00|file|INFO|paid|"},
	{"logcli around text", `2026-03-01T12:00:00Z {job="shop/pay"}  2026-03-01 12:00:00,120 ERROR paid`, "12:00:00.12|pay|ERROR|paid|job=shop/pay"},
	{"Heroku", `2026-03-01T12:00:00.120000+00:00 app[web.1]: {"level":"info","msg":"paid"}`, "12:00:00.12|web|INFO|paid|prefix=app[web.1]:"},
	{"Heroku's router", `2026-03-01T12:00:00.120000+00:00 heroku[router]: at=error code=H12 request_id=X service=30000ms`, "12:00:00.12|router|ERROR||code=H12 request_id=X service=30000ms prefix=heroku[router]:"},
	{"Cloud Foundry", `   2026-03-01T12:00:00.12+0000 [APP/PROC/WEB/0] OUT {"level":"info","msg":"paid"}`, "12:00:00.12|WEB|INFO|paid|prefix=[APP/PROC/WEB/0]"},
	{"Fly", `2026-03-01T12:00:00Z app[e2865d10] cdg [info]{"time":"2026-03-01T12:00:00.12Z","msg":"paid"}`, "12:00:00.12|app|INFO|paid|prefix=app[e2865d10] cdg"},
	{"foreman", `12:00:00 pay.1  | {"level":"info","msg":"paid"}`, "|pay|INFO|paid|prefix=pay.1"},
	{"grep -Hn", `logs/pay.log:12:{"level":"info","msg":"paid"}`, "|pay|INFO|paid|prefix=logs/pay.log:12:"},
	{"syslog with Z", `2026-03-01T12:00:00Z node1 pay[7]: {"time":"2026-03-01T12:00:00.12Z","msg":"paid"}`, "12:00:00.12|pay||paid|prefix=node1 pay[7]:"},
	{"syslog with a cookie", `Mar  1 12:00:00 node1 pay: @cee: {"level":"info","msg":"paid"}`, "12:00:00|pay|INFO|paid|prefix=@cee: host=node1"},
	{"syslog around an access log", `Mar  1 12:00:00 node1 web: {"time_iso8601":"2025-03-01T12:00:00Z","status":200}`, "2025-03-01T12:00:00|web|||status=200 host=node1"},
	{"syslog around text", `Mar  1 12:00:00 node1 pay[7]: 2026-03-01 12:00:00,120 ERROR paid`, "12:00:00.12|pay|ERROR|paid|host=node1 pid=7"},
	{"journalctl -o short-full", `Sun 2026-03-01 12:00:00 UTC node1 pay[7]: paid`, "12:00:00|pay||paid|host=node1 pid=7"},
	{"data after a message is no record", `2026-03-01 12:00:00 INFO got {"time":"2020-01-01T00:00:00Z"}`, `12:00:00|file|INFO|got {"time":"2020-01-01T00:00:00Z"}|`},
	{"pairs after a message are no record", `2026-03-01 12:00:00 INFO paid status=error n=2`, `12:00:00|file|INFO|paid status=error n=2|`},
	{"pairs after prose are no record", `2026-03-01 12:00:00 paid status=error n=2`, `12:00:00|file||paid status=error n=2|`},

	// A wrapper
	{"logcli -o jsonl", `{"labels":{"app":"pay"},"line":"level=warn msg=paid","timestamp":"2026-03-01T12:00:00.12Z"}`, "12:00:00.12|pay|WARN|paid|labels.app=pay"},
	{"a wrapper around text", `{"message":"2026-03-01 12:00:00,120 ERROR paid","podName":"pay-6d5f7c9b84-x2k4p","containerName":"app"}`, "12:00:00.12|pay|ERROR|paid|podName=pay-6d5f7c9b84-x2k4p containerName=app"},
	{"a wrapper around prose", `{"timestamp":1772366400120,"message":"paid","logStreamName":"ecs/pay/0a1b2c3d"}`, "12:00:00.12|pay||paid|logStreamName=ecs/pay/0a1b2c3d"},
	{"a wrapper around Docker", `{"payload":"{\"log\":\"WARN paid\\n\",\"stream\":\"stdout\",\"time\":\"2026-03-01T12:00:00Z\"}"}`, "12:00:00|file|WARN|paid|"},
	{"a payload that is an object", `{"timestamp":"2026-03-01T12:00:00Z","severity":"DEFAULT","jsonPayload":{"level":"warn","msg":"paid","id":"X"}}`, "12:00:00|file|WARN|paid|id=X"},
	{"a wrapper around a record and its trace", `{"message":"{\"level\":\"error\",\"msg\":\"paid\"}\n\tat a"}`, "|file|ERROR|paid|"},
	{"Splunk", `{"preview":false,"result":{"_time":"2026-03-01 12:00:00.120 UTC","_raw":"level=warn msg=paid"}}`, "12:00:00.12|file|WARN|paid|preview=false"},
	{"Rust tracing", `{"timestamp":"2026-03-01T12:00:00Z","level":"WARN","fields":{"message":"paid","id":"X"}}`, "12:00:00|file|WARN|paid|id=X"},
	{"a line number is no payload", `{"time":"2026-03-01T12:00:00Z","line":42}`, "12:00:00|file|||line=42"},
	{"a logger's own message stays", `{"level":"info","msg":"2020-01-01 00:00:00 is past","job":"sweep"}`, "|file|INFO|2020-01-01 00:00:00 is past|job=sweep"},
	{"a logger's own message shows data", `{"level":"info","msg":"2020-01-01 00:00:00: sent: {\"Message\":\"p\",\"Timestamp\":\"2020-01-01T00:00:00Z\"}"}`, `|file|INFO|2020-01-01 00:00:00: sent: {"Message":"p","Timestamp":"2020-01-01T00:00:00Z"}|`},
	{"CloudWatch to Firehose", `{"messageType":"DATA_MESSAGE","logGroup":"/aws/lambda/pay","logStream":"2026/03/01/[$LATEST]0a1b2c3d","logEvents":[{"timestamp":1772366400120,"message":"WARN paid"}]}`, "12:00:00.12|pay|WARN|paid|"},
	{"CloudWatch Insights", `{"results":[[{"field":"@timestamp","value":"2026-03-01 12:00:00.120"},{"field":"@message","value":"paid"}]],"status":"Complete"}`, "12:00:00.12|file||paid|"},
	{"Loki's API", `{"status":"success","data":{"result":[{"stream":{"app":"pay","level":"warn"},"values":[["1772366400120000000","paid"]]}]}}`, "12:00:00.12|pay|WARN|paid|"},
	{"a search's hits", `{"took":3,"hits":{"hits":[{"_id":"a","_source":{"@timestamp":"2026-03-01T12:00:00Z","message":"paid"}}]}}`, "12:00:00|file||paid|_id=a"},
	{"Datadog's API", `{"data":[{"id":"a","attributes":{"timestamp":"2026-03-01T12:00:00Z","status":"warn","service":"pay","message":"paid"}}]}`, "12:00:00|pay|WARN|paid|id=a"},
	{"CloudTrail", `{"Records":[{"eventTime":"2026-03-01T12:00:00Z","requestID":"X"}]}`, "12:00:00|file|||requestID=X"},
	{"an export with a message of its own", `{"message":"OK","logs":[{"time":"2026-03-01T12:00:00Z","msg":"paid"}]}`, "12:00:00|file||paid|"},
	{"a record's list is no export", `{"level":"info","msg":"sent","events":[{"time":"2020-01-01T00:00:00Z","msg":"a"}]}`, `|file|INFO|sent|events=[{"time":"2020-01-01T00:00:00Z","msg":"a"}]`},

	// Times and levels
	{"a finer time in the record", `{"log":"{\"time\":\"2026-03-01T12:00:00.120456Z\",\"msg\":\"paid\"}\n","stream":"stdout","time":"2026-03-01T12:00:00.120Z"}`, "12:00:00.120456|file||paid|"},
	{"a finer time that disagrees", `2026-03-01T12:00:01Z {} {"time":"2026-03-01T12:00:00.9Z","msg":"paid"}`, "12:00:01|file||paid|"},
	{"a finer time in a field", `{"time":"2026-03-01T12:00:00Z","end":"2026-03-01T12:00:00.9Z","at_ms":1772366400120}`, "12:00:00.12|file|||end=2026-03-01T12:00:00.9Z at_ms=1772366400120"},
	{"a year beats none", `Mar  1 12:00:07 node1 pay: {"time":"2025-03-01T12:00:00Z","msg":"paid"}`, "2025-03-01T12:00:00|pay||paid|host=node1"},
	{"a year for a finer time", `Mar  1 12:00:00.120 node1 pay: {"time":"2025-03-01T12:00:00Z","msg":"paid"}`, "2025-03-01T12:00:00.12|pay||paid|host=node1"},
	{"a slow request's start", `Mar  1 12:00:09 lb haproxy[7]: 192.0.2.9:1 [01/Mar/2025:12:00:00.120] X`, "2025-03-01T12:00:00.12|haproxy||192.0.2.9:1 [01/Mar/2025:12:00:00.120] X|host=lb pid=7"},
	{"a date in prose is no time", `Mar  1 12:00:00 node1 pay: expires 2030-03-01 13:00:00`, "12:00:00|pay||expires 2030-03-01 13:00:00|host=node1"},
	{"named like a time", `{"finishedAt":"2026-03-01T12:00:09Z","started_at":"2026-03-01T12:00:00Z","response_time":1234567890}`, "12:00:00|file|||finishedAt=2026-03-01T12:00:09Z response_time=1234567890"},
	{"a date and a time apart", `date=2026-03-01 time=12:00:00 msg=paid`, "12:00:00|file||paid|"},
	{"keys in another case", `{"TIME":"Sunday, 2026-03-01 12:00:00Z","Severity":"Warning","Msg":"paid","ServiceName":"pay"}`, "12:00:00|pay|WARN|paid|"},
	{"a level under any such key", `{"syslog_severity":"err","compression_level":"9","msg":"paid"}`, "|file|ERROR|paid|compression_level=9"},
	{"a status that is no level", `{"status":"c","type":"log","msg":"paid"}`, "|file||paid|status=c type=log"},
	{"MongoDB's debug levels", `{"s":"D2","msg":"paid"}`, "|file|DEBUG|paid|"},
	{"a severity number", `{"severityNumber":13,"body":"paid"}`, "|file|WARN|paid|severityNumber=13"},
	{"winston", `2026-03-01T12:00:00.120Z error: paid`, "12:00:00.12|file|ERROR|paid|"},
	{"a letter in brackets", `2026/03/01 12:00:00 [W] paid`, "12:00:00|file|WARN|paid|"},
	{"a title in brackets", `2026-03-01T12:00:00.120000Z 7 [Warning] [MY-010055] paid`, "12:00:00.12|file|WARN|7 [Warning] [MY-010055] paid|"},

	// Databases
	{"PostgreSQL on RDS", `2026-03-01 12:00:00 UTC:10.0.0.5(40112):shop@shop:[812]:LOG:  paid`, "12:00:00|file|INFO|paid|prefix=10.0.0.5(40112):shop@shop:[812]"},
	{"PostgreSQL with no time", `ERROR:  paid`, "|file|ERROR|paid|"},
	{"MySQL's slow log", "# Time: 2026-03-01T12:00:00.120000Z\n# Query_time: 8.4  Rows_sent: 1\nuse shop;\nSET timestamp=1772366392;\nSELECT 1;", "12:00:00.12|file||SELECT 1;|Query_time=8.4 Rows_sent=1 database=shop"},
	{"MariaDB's, with no time", "# User@Host: shop[shop] @ localhost []\nSET timestamp=1772366400;\nSELECT 1;", "12:00:00|file||SELECT 1;|User@Host=shop[shop]"},
	{"MariaDB's short date", "# Time: 260301  9:00:00\nSELECT 1;", "09:00:00|file||SELECT 1;|"},

	{"Docker's time wins", `{"log":"{\"time\":\"2020-01-01T00:00:00Z\",\"msg\":\"paid\"}\n","stream":"stdout","time":"2026-03-01T12:00:00Z"}`, "12:00:00|file||paid|"},
	{"the journal's time wins", `{"__REALTIME_TIMESTAMP":"1772366400000000","PRIORITY":"6","MESSAGE":"2020/01/01 00:00:00 ERROR paid"}`, "12:00:00|file|ERROR|paid|"},
	{"the record's service wins", `pay-1 | time=2026-03-01T12:00:00Z service=billing msg=paid`, "12:00:00|billing||paid|"},
	{"the time key wins in JSON", `{"due":"2020-01-01T00:00:00Z","a":{"time":1},"time":"2026-03-01T12:00:00Z"}`, "12:00:00|file|||due=2020-01-01T00:00:00Z a.time=1"},
	{"the time key wins in logfmt", `due=2020-01-01T00:00:00Z time=2026-03-01T12:00:00Z`, "12:00:00|file|||due=2020-01-01T00:00:00Z"},
	{"a duration is no time", `{"time":0.25,"ts":1772366400,"name":"Ann"}`, "12:00:00|file|||time=0.25 name=Ann"},
	{"JSON cut short", `{"time":"2026-03-01T12:00:00Z","msg":"paid","id":"X`, `12:00:00|file||{"time":"2026-03-01T12:00:00Z","msg":"paid","id":"X|`},
	{"BOM and zeros", "\x00\x00\ufefflevel=info msg=paid", "|file|INFO|paid|"},
	{"no-break spaces", "2026-03-01\u00a012:00:00\u00a0INFO\u00a0paid", "12:00:00|file|INFO|paid|"},
	{"null parts", `{"msg":null,"service":null,"err":null}`, "|file|||err=null"},
	{"prose", `error connecting: X`, "|file||error connecting: X|"},
}

func TestFormats(t *testing.T) {
	for _, f := range formats {
		if got := describe(parse(f.line)[0]); got != f.want {
			t.Errorf("%s:\n got %q\nwant %q", f.name, got, f.want)
		}
	}
}

func TestRoles(t *testing.T) {
	for want, lines := range map[record.Role][]string{
		record.Keyed:  {`{"a":1}`, `[{"a":1}]`, `level=info id=X`},
		record.Header: {"2026-03-01 12:00:00 a", " INFO a", "  INFO 2026-03-01 12:00:00 a", "12:00:00.120 a", "[warn] a", "fail: Pay[0]", "ERROR: a"},
		record.Plain:  {"paid X", "a=1", "Last-Modified: Sun, 01 Mar 2026 12:00:00 GMT", "SELECT 1", " * Running"},
		record.Continuation: {
			"", "\tat a.B.c(B.java:1)", "  2026-03-01 12:00:00 a row", "Caused by: a", "java.lang.IllegalStateException: a",
			"Traceback (most recent call last):", "ValueError: a", "pay.errors.Declined: a", "CardDeclined: a", "Error: a",
			" panic: a", "goroutine 1 [running]:", "main.(*T).f(0x1, {0x2})", "main.main", "go.uber.org/zap.(*Logger).Error",
			"runtime.goexit", "created by main.f", " ---> System.Exception: a", "}", `"a": 1,`, "</a>",
		},
	} {
		for _, line := range lines {
			if got := record.RoleOf(line, func() string { return "    pay()" }); got != want {
				t.Errorf("RoleOf(%q) = %d, want %d", line, got, want)
			}
		}
	}
}

func TestServiceOf(t *testing.T) {
	hash := strings.Repeat("0a", 32)
	for path, want := range map[string]string{
		"logs/pay.log": "pay", "pay.log.2.gz": "pay", "pay-2026-03-01T12-00-00.000.log": "pay", "pay.log-20260301": "pay",
		"pay-v2": "pay-v2", ".log": ".log", "pay-579b9bff58-t2dbm.log": "pay", "shop_pay_uid/app/0.log": "app",
		"pay-579b9bff58-t2dbm_shop_app-" + hash + ".log": "pay", hash + "-json.log": hash[:12],
	} {
		if got := record.ServiceOf(path); got != want {
			t.Errorf("ServiceOf(%q) = %q, want %q", path, got, want)
		}
	}
}

func FuzzRecord(f *testing.F) {
	for _, format := range formats {
		f.Add(format.line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		records := parse(text)
		if len(records) == 0 {
			t.Fatal("the record was lost")
		}
		var simple record.Record
		if parser := (record.Parser{Calendar: calendar, Service: "file"}); !strings.Contains(text, "\n") && parser.Simple(&simple, text, 1) {
			if len(records) != 1 || describe(simple) != describe(records[0]) {
				t.Errorf("the quick way gives %q, not %q", describe(simple), describe(records[0]))
			}
		}
		for _, r := range records {
			if _, err := r.Time.MarshalText(); err != nil || r.Service == "" || r.Line != 1 {
				t.Errorf("not fit to print: %+v (%v)", r, err)
			}
		}
	})
}

func TestKeysThatTheUserNames(t *testing.T) {
	parser := record.Parser{Keys: record.Keys{Time: "quand", Level: "gravité", Message: "détail.texte", Service: "qui"}}
	for _, line := range []string{
		`{"time":"2020-01-01T00:00:00Z","quand":1772366400,"gravité":"warn","détail":{"texte":"paid"},"Qui":"pay"}`,
		`time=2020-01-01T00:00:00Z quand=1772366400 gravité=warn détail.texte=paid qui=pay`,
	} {
		for r := range parser.Records([]record.Line{record.Unwrap(line)}, 1) {
			if got, want := describe(*r), "12:00:00|pay|WARN|paid|time=2020-01-01T00:00:00Z"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestAtLeast(t *testing.T) {
	for level, want := range map[string]bool{"": true, "AUDIT": true, "DEBUG": false, "DEBUG-4": false, "INFO": true, "ERROR+4": true} {
		if r := (record.Record{Level: level}); r.AtLeast(record.Info) != want {
			t.Errorf("%q is at least INFO: want %v", level, want)
		}
	}
}

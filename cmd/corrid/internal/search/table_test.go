package search

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func TestEveryWayOfSavingATableGivesTheSameRecord(t *testing.T) {
	const clean = "Date,Service,Status,Message,Correlation ID\n2026-03-01 12:00:01,web,info,other,order-1\n2026-03-01 12:00:03,pay,error,declined,order-12\n"
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",", "\t"))
	must(t, err)
	for name, text := range map[string]string{
		"clean":               clean,
		"CRLF and a BOM":      "\ufeff" + with("\n", "\r\n"),
		"CR":                  with("\n", "\r"),
		"semicolons":          "sep=;\n" + with(",", ";"),
		"Excel's Unicode":     utf16,
		"bars":                with(",", "|"),
		"spaces":              with(",", " , "),
		"all quoted":          `"` + strings.TrimSuffix(with(",", `","`, "\n", "\"\n\""), `"`),
		"a title":             "Log export\nExported,2026-03-02 09:00\nTime range,last day\n\n" + clean,
		"a row of groups":     "When,Where,,What,\n" + clean,
		"empty rows":          with("\n", "\n,,,,\n \n"),
		"an empty column":     with("\n", ",\n"),
		"capitals":            with("Date", "TIMESTAMP", "Service", "SERVICE NAME", "Status", "LOG LEVEL", "Message", "MESSAGE"),
		"Kibana":              with("Date", "@timestamp", "Service", "service.name", "Status", "log.level", "2026-03-01 12:00:03", `"Mar 1, 2026 @ 12:00:03.000"`),
		"Azure":               with("Date", "TimeGenerated [UTC]", "Service", "AppRoleName", "Status", "SeverityLevel"),
		"serial dates":        with("2026-03-01 12:00:03", "46082.50003472"),
		"date and time apart": with("Date", "Date,Time", "01 12", "01,12"),
		"another order":       "correlation_id,msg,level,app,ts\norder-12,declined,E,pay,1772366403\n",
		"two exports joined":  "Message,Time\nother,2026-03-01 12:00:01\n" + clean,
		"a record in a cell":  "Time\tLine\tlabels\n1772366403000\tlevel=error msg=declined correlation_id=order-12\t{\"app\":\"pay\"}\n",
		"JSON in a bare cell": "@timestamp\t@logStream\t@message\n2026-03-01 12:00:03.000\tecs/pay/0a1b2c3d\t" + `{"level":"error","msg":"declined","correlation_id":"order-12"}`,
		"the W3C's format":    "#Version: 1.0\n#Fields: date time service level message correlation-id\n2026-03-01 12:00:03 pay error declined order-12\n",
	} {
		for _, path := range []string{logs(t, "export.csv", text), "-"} {
			records, report := runOn(t, Query{}, piped(strings.NewReader(text), path))
			if wantNoProblems(t, report); len(records) != 1 {
				t.Errorf("%s: found %s", name, places(records))
				continue
			}
			r := records[0]
			got := fmt.Sprintf("%s %s %s %s %s", r.Time.Format(time.RFC3339Nano), r.Service, r.Level, r.Message, r.Value("correlationid"))
			if want := "2026-03-01T12:00:03Z pay ERROR declined order-12"; got != want {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}

func TestALongTableIsReadFromItsStartInAPipeToo(t *testing.T) {
	const rows = 3000
	row := "2026-03-01 12:00:01,\"" + strings.Repeat("x", 2000) + "\n2026-03-01 12:00:02,b\"\n"
	text := "time,message\n" + strings.Repeat(row, rows) + "2026-03-01 12:00:03,\"a\n" + id + "\"\n"
	for _, path := range []string{logs(t, "-", text), "-"} {
		records, _ := runOn(t, Query{}, piped(strings.NewReader(text), path))
		wantPlaces(t, records, fmt.Sprintf("-:%d", 2*rows+2))
		if all, _ := everyRecord(t, piped(strings.NewReader(text), path)); len(all) != rows+1 {
			t.Errorf("%d records in all, want %d", len(all), rows+1)
		}
	}
}

func TestEveryHitInATableWhoseRowsEndInCR(t *testing.T) {
	records, _ := run(t, Query{}, logs(t, "a.csv", expand("time,message\r1,@\r2,a\r3,@\r")))
	wantPlaces(t, records, "a.csv:2 a.csv:4")
}

func TestALogWithCommasIsNoTable(t *testing.T) {
	for _, first := range []string{"starting, please wait", "time, gentlemen, please", "2026-03-01 12:00:00,120 INFO time,message"} {
		records, _ := run(t, Query{}, logs(t, "a.log", first+expand("\n# a, b\n\tat @\n")))
		wantPlaces(t, records, "a.log:2")
	}
}

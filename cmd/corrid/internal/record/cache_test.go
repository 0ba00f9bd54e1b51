package record

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func FuzzMinuteCacheAgreesWithTheTimePackage(f *testing.F) {
	ends := []string{
		"00Z", "59.5Z", "60Z", "07.123456789Z", "07.1234567891Z", "07,25Z", "07.Z", "07.5", "7Z", "07Zulu",
		"07+01:00", "08.250+01:00", "08.250-01:00", "08.5.5Z",
	}
	for _, first := range ends {
		for _, second := range ends {
			f.Add("2026-03-01T12:00:"+first, "2026-03-01T12:00:"+second)
		}
	}
	f.Add("2026-03-01T12:00:01Z", "2026-03-01T12:01:01Z")
	f.Fuzz(func(t *testing.T, first, second string) {
		var c minuteCache
		c.read(first)
		if got, want := c.read(second), rfc3339(second); got != want && !got.time.IsZero() {
			t.Errorf("after %q, %q is %+v, want %+v", first, second, got, want)
		}
	})
}

// One parser reads all the lines, so each is read after others that it half resembles.
func TestAFlatLineIsReadAsAnyOther(t *testing.T) {
	members := strings.Fields(`"time":"2026-03-01T12:00:00Z" "ts":1772366400.5 "timestamp":"2026-03-01T12:00:01.25Z" "start_time":"2026-03-01T12:00:01.25Z"
		"logName":"requests" "level":"warn" "level":3 "level":30 "severity":null "status":"error" "status":200 "name":"app" "service":"web" "service":"30ms"
		"app":"" "message":"a\"b" "msg":"record" "msg":"{a}" "context.a":"b" "msg":"level=info\tmsg=inner" "log":"x" "body":"" "text":"x" "tim":1 "a\"b":1
		"a":{"b":1} "a":[1] "a":"[1]" "":"" "a": "a":"b`)
	usual := []string{`"time":"2026-03-01T12:00:00.5Z"`, `"level":"INFO"`, `"msg":"paid"`}
	random := rand.New(rand.NewPCG(1, 2))
	var quick Parser
	flat := 0
	for range 20_000 {
		line := slices.Clone(usual)
		for range random.IntN(4) {
			line = append(line, members[random.IntN(len(members))])
		}
		random.Shuffle(len(line), func(i, j int) { line[i], line[j] = line[j], line[i] })
		text := "{" + strings.Join(line[random.IntN(2):], ",") + "}"
		var got, want Record
		if !quick.readFlat(&got, text) {
			continue
		}
		flat++
		fields, end := scanObject(nil, "", text, 0, maxNesting)
		if new(Parser).fromFields(&want, fields); end != len(text) || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("%s is read as\n%+v, want\n%+v", text, got, want)
		}
	}
	if flat < 1000 {
		t.Errorf("only %d lines were flat", flat)
	}
}

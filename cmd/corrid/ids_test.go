package main

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/ids"
	"github.com/corrid/corrid/internal/testenv"
)

func runIDCommand(t *testing.T, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, errOut strings.Builder
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(&errOut)
	code = execute(t.Context(), root)
	return out.String(), errOut.String(), code
}

func decodeExactly[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil || decoder.More() {
		t.Fatalf("not one JSON value: %v\n%s", err, data)
	}
	return value
}

func inspectJSON(t *testing.T, args ...string) map[string]any {
	t.Helper()
	stdout, stderr, code := runIDCommand(t, append([]string{"inspect", "--json"}, args...)...)
	if code != 0 {
		t.Fatalf("inspect %q: exit code %d: %s", args, code, stderr)
	}
	return decodeExactly[map[string]any](t, []byte(stdout))
}

func TestInspectDecodesEveryVector(t *testing.T) {
	data, err := os.ReadFile(testenv.Data(t, "id-vectors.json"))
	if err != nil {
		t.Fatal(err)
	}
	type vector struct {
		Scheme, ID string
		Time       any
		Fields     map[string]any
	}
	vectors := decodeExactly[[]vector](t, data)
	if len(vectors) == 0 {
		t.Fatal("no vectors")
	}
	for _, v := range vectors {
		// These describe the source, or inputs that the ID does not keep.
		absent := []string{"published", "note", "namespace", "name", "digest", "random_input"}
		if v.Scheme == "uuidv8" { // Its bits have no standard meaning.
			v.Time, absent = nil, append(absent, "hash", "unix_10ns")
		}
		v.Fields["scheme"], v.Fields["time"] = v.Scheme, v.Time

		got := inspectJSON(t, "--scheme", v.Scheme, v.ID)
		for name, want := range v.Fields {
			if value, ok := got[name]; !slices.Contains(absent, name) && (!ok || !reflect.DeepEqual(value, want)) {
				t.Errorf("%s: %s is %v, want %v", v.ID, name, value, want)
			}
		}

		detected := inspectJSON(t, v.ID)
		others, _ := detected["alternatives"].([]any)
		isIt := func(reading any) bool { return reflect.DeepEqual(reading, got) }
		delete(detected, "alternatives")
		// Nothing in an old integer says which layout it has.
		if !isIt(detected) && (!strings.HasPrefix(v.Scheme, "snowflake") || !slices.ContainsFunc(others, isIt)) {
			t.Errorf("%s is detected as %v, want %s", v.ID, detected["scheme"], v.Scheme)
		}
	}
}

func TestNewMintsWhatInspectReads(t *testing.T) {
	for _, scheme := range ids.Schemes() {
		args, count := []string{"new", "--scheme", scheme, "-n", "300"}, 300
		switch scheme {
		case "mist":
			continue
		case "uuidv3", "uuidv5", "uuidv8":
			args, count = []string{"new", "--scheme", scheme, "--name", "order-17"}, 1
		}
		if strings.Contains(scheme, "flake") {
			if stdout, stderr, code := runIDCommand(t, args...); code != 2 || stdout != "" || !strings.Contains(stderr, "--worker 7") {
				t.Errorf("%q gave exit code %d and %q", args, code, stdout+stderr)
			}
			args = append(args, "--worker", "7")
		}
		stdout, stderr, code := runIDCommand(t, args...)
		ids := slices.Compact(slices.Sorted(strings.FieldsSeq(stdout)))
		if code != 0 || len(ids) != count {
			t.Fatalf("%q gave %d distinct IDs and exit code %d: %s", args, len(ids), code, stderr)
		}
		if got := inspectJSON(t, "--", ids[0])["scheme"]; got != scheme {
			t.Errorf("a new %s, %s, is detected as %v", scheme, ids[0], got)
		}
	}
}

func TestNewFlags(t *testing.T) {
	mint := func(args string) []string {
		stdout, stderr, code := runIDCommand(t, strings.Fields("new "+args)...)
		if code != 0 || stderr != "" {
			t.Fatalf("new %s: exit code %d: %s", args, code, stderr)
		}
		return strings.Fields(stdout)
	}
	if ids := mint(""); len(ids) != 1 || inspectJSON(t, ids[0])["scheme"] != "ulid" {
		t.Errorf("with no flags: %q", ids)
	}
	if !slices.IsSorted(mint("--monotonic -n 1000")) {
		t.Error("--monotonic minted out of order")
	}
	for _, namespace := range []string{"", "--namespace DNS", "--namespace 6ba7b810-9dad-11d1-80b4-00c04fd430c8"} {
		if got := mint("--scheme UUIDv5 --name www.example.com " + namespace)[0]; got != "2ed6657d-e927-568b-95e1-2665a8aea6a2" {
			t.Errorf("%q gave %s", namespace, got)
		}
	}
	got := inspectJSON(t, mint("--scheme sonyflake --worker 513 --label 1234 --label Oldwood")[0])
	if got["machine"] != json.Number("513") || got["labels"] != "1234/Oldwood" {
		t.Errorf("--worker and --label gave %v", got)
	}
}

func TestInspectText(t *testing.T) {
	const want = `scheme        ulid
time          2016-07-30T23:54:10.259Z
unix_ms       1469922850259
entropy       d6764c61efb99302bd5b
hex           01563e3ab5d3d6764c61efb99302bd5b
as canonical  01ARZ3NDEKTSV4RRFFQ69G5FAV
as uuid       01563e3a-b5d3-d676-4c61-efb99302bd5b
as hex        01563e3ab5d3d6764c61efb99302bd5b
`
	if got, _, _ := runIDCommand(t, "inspect", " 01arz3ndektsv4rrffq69g5fav\r\n"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	got, _, _ := runIDCommand(t, "inspect", "175928847299117063")
	if !strings.HasPrefix(got, "6 readings") || !strings.Contains(got, "2016-04-30T11:18:25.796Z") {
		t.Errorf("an ambiguous ID gave\n%s", got)
	}
}

func TestInspectTakesAnIDAsItIsPasted(t *testing.T) {
	for id, scheme := range map[string]string{
		"01ARZ3NDEKTSV4RRFFQ69G5FAV":           "ulid",
		"C232AB00-9414-11EC-B3C8-9F6BDECED846": "uuidv1",
		"c232ab00941411ecb3c89f6bdeced846":     "uuidv1",
		"-V1StGXR8_Z5jdHi6BmyT":                "nanoid",
	} {
		for _, around := range []string{`"ID"`, `"ID",`, "'ID';", "`ID`", "“ID”", "[ID]", "(ID)", "<ID>", "{ID}", `"{ ID }"`, "\ufeffID\r\n", "\u00a0ID\u200b"} {
			if got := inspectJSON(t, "--", strings.Replace(around, "ID", id, 1))["scheme"]; got != scheme {
				t.Errorf("%s as %q is read as %v", id, around, got)
			}
		}
	}
}

func TestIDCommandErrors(t *testing.T) {
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{"new --scheme guid", 2, "the schemes are base62, cuid"},
		{"new --scheme mist", 2, "needs a counter"},
		{"new uuidv7", 2, "--scheme"},
		{"inspect -V1StGXR8_Z5jdHi6BmyT", 2, "put -- before"},
		{"new -n 0", 2, "at least 1"},
		{"new --scheme ksuid --monotonic", 2, "only for ulid"},
		{"new --worker 0", 2, "--worker is only"},
		{"new --scheme snowflake-twitter --worker 1024", 2, "0 to 1023"},
		{"new --name a", 2, "only for uuidv3"},
		{"new --scheme uuidv5", 2, "needs --name"},
		{"new --scheme uuidv5 --name a -n 2", 2, "-n must be 1"},
		{"new --scheme uuidv5 --name a --namespace b", 2, "or a UUID"},
		{"new --label São", 2, "label 1"},
		{"inspect order-17", 1, "does not fit any scheme"},
		{"inspect --scheme ksuid 01ARZ3NDEKTSV4RRFFQ69G5FAV", 1, "but it fits ulid"},
		{"inspect --scheme guid 1", 2, "unknown scheme"},
		{"inspect \x1b[2J", 2, "holds a character"},
	} {
		stdout, stderr, code := runIDCommand(t, strings.Fields(c.args)...)
		if stdout != "" || code != c.code || !strings.Contains(stderr, c.want) || strings.Contains(stderr, "\x1b") {
			t.Errorf("%q: exit code %d, %q, %q; want %d and %q", c.args, code, stdout, stderr, c.code, c.want)
		}
	}
}

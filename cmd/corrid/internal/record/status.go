package record

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// noResponse is the status that a proxy logs if it sent none.
const noResponse = "0"

// grpcCodes are the names of gRPC's codes, by number.
var grpcCodes = strings.Fields(`OK Canceled Unknown InvalidArgument DeadlineExceeded NotFound AlreadyExists PermissionDenied
	ResourceExhausted FailedPrecondition Aborted OutOfRange Unimplemented Internal Unavailable DataLoss Unauthenticated`)

// StatusFails reports whether a [Facts.Status] blames the server.
func StatusFails(status string) bool {
	switch status {
	case "Unknown", "DeadlineExceeded", "Unimplemented", "Internal", "Unavailable", "DataLoss":
		return true
	}
	return len(status) == 3 && status[0] == '5'
}

// statusByName holds the folded names of HTTP's statuses and, over those, of gRPC's.
var statusByName = func() (names struct{ http, grpc map[string]string }) {
	names.http, names.grpc = map[string]string{}, map[string]string{"cancelled": "Canceled"}
	for code := http.StatusContinue; code <= http.StatusNetworkAuthenticationRequired; code++ {
		if text := http.StatusText(code); text != "" {
			names.http[FoldKey(text)] = strconv.Itoa(code)
		}
	}
	for _, name := range grpcCodes {
		names.grpc[FoldKey(name)] = name
	}
	return names
}()

// httpStatus returns the status that value starts with, as "502 Bad Gateway" does, or "".
func httpStatus(value string) string {
	if countDigits(value) == 3 && '1' <= value[0] && value[0] <= '5' && (len(value) == 3 || value[3] == ' ' || value[3] == ',' || value[3:] == ".0") {
		return value[:3]
	}
	return ""
}

// statusText returns the name of an HTTP status, or "".
func statusText(status string) string { return http.StatusText(number(httpStatus(status))) }

// badEnding matches how a log says that the server's side broke off, whatever status had been
// sent: with one of Envoy's flags, with HAProxy's state, or with an outcome as in ECS.
var badEnding = regexp.MustCompile(`(?:^|,)(?:U[HFOTCR]|URX|UPE|LR)(?:,|$)|^[SsRI][RQCHDLT][-NIDVEOU][-NIUPRD]$|^(?i:failure|failed|error)$`)

// grpcStatus returns the name of the code that value is the number or a name of, or "".
func grpcStatus(value string) string {
	if n := countDigits(value); n == len(value) && 0 < n && n <= 2 && number(value) < len(grpcCodes) {
		return grpcCodes[number(value)]
	}
	return named(statusByName.grpc, strings.TrimPrefix(value, "StatusCode."))
}

func named(statuses map[string]string, value string) string {
	return statuses[string(appendFolded(make([]byte, 0, 64), value[:min(len(value), 64)]))]
}

// mayBeStatus is for a value that is not an HTTP status in digits.
func mayBeStatus(value string) bool {
	return value == "-1" || value == "000" || grpcStatus(value) != "" || named(statusByName.http, value) != ""
}

// readStatus sets f's status. Under a key such as "status", a name or a small
// number could be anything's, so the record must also look like a request's.
func (rd *Reader) readStatus(f *Facts, rpc bool) {
	value, found := rd.value(KeyStatus), &rd.found[KeyStatus]
	given := value != "" && found.rank == 0
	asked := given || f.Operation != "" || f.Method != ""
	switch {
	case value == "" || found.vague && !asked:
	case httpStatus(value) != "":
		f.Status = value[:3]
	case f.Method != "" && slices.Contains([]string{"0", "000", "-1"}, value):
		f.Status = noResponse
	case !asked && (!f.Timed || !strings.HasSuffix(FoldKey(found.Key), "code")):
	case !rpc && (f.Method != "" || grpcStatus(value) == "") && named(statusByName.http, value) != "":
		f.Status = named(statusByName.http, value)
	case rpc || given || !isDigit(value[0]):
		f.Status = grpcStatus(value)
	}
	// A proxy gives both, and HTTP's is 200 whatever gRPC's is.
	if rd.has(KeyGRPCStatus) && !given && !StatusFails(f.Status) {
		if code := grpcStatus(rd.value(KeyGRPCStatus)); code != "" {
			f.Status = code
		}
	}
}

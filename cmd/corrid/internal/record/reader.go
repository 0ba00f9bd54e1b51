package record

import (
	"cmp"
	"strings"
	"time"

	"github.com/corrid/corrid/internal/idtext"
)

// textReach is how far into free text facts are sought.
const textReach = 16 << 10

// A Reader finds the facts in records, for one goroutine. Its zero value is ready
// to use, and its Options must not change after that.
type Reader struct {
	Options

	// found holds the best field for each meaning whose bit is set in have.
	found [meaningCount]finding
	have  uint64
	// rules holds those of the keys seen before, since most records repeat them.
	rules ruleCache
}

// A finding is a field, and what its key says of it.
type finding struct {
	Field
	rank  int
	vague bool
}

// Read sets f to the facts in r.
func (rd *Reader) Read(r *Record, f *Facts) {
	*f, rd.have = Facts{}, 0
	rules := rd.rules.of(r.Fields, rd.Keys.factRule)
	for i := range rules {
		if rule := &rules[i]; rule.meaning != NoMeaning {
			rd.offer(r, f, rule, r.Fields[i], true)
		}
	}
	f.Crash = r.Level == Fatal && startsCrash(r.Message)
	if rd.IDPattern != nil {
		rd.offer(r, f, &keyRule{meaning: KeyGivenID, rank: -1}, Field{Value: rd.findPattern(r)}, true)
	}
	// A crash shows the labels of every goroutine, and most messages are only words.
	onlyWords := len(r.Detail) == 0 && r.Level != "" && !r.Failed() && isProse(r.Message)
	if !f.Crash && (!onlyWords || !rd.named()) {
		rd.readText(r, f)
	}
	f.TraceID, f.SpanID, f.ParentSpanID = rd.value(KeyTraceID), rd.value(KeySpanID), rd.value(KeyParentSpanID)
	f.HopID, f.CauseID = rd.value(KeyHopID), rd.value(KeyCauseID)
	if rd.have>>KeyKind != 0 {
		rd.readWork(r, f)
	}
	rd.readID(r, f)
	broken := f.Access && rd.has(KeyEnding) && !f.Refused() && !f.Stream && badEnding.MatchString(rd.value(KeyEnding))
	if f.Failed = broken || StatusFails(f.Status); !onlyWords || rd.have>>KeyError != 0 {
		rd.readError(r, f)
	}
	if broken {
		f.Ending = rd.found[KeyEnding].Key + "=" + rd.value(KeyEnding)
	}
	switch {
	case f.Kind != "" && r.Level != "":
		f.Failed = r.Failed()
	case f.Access && !f.Panic:
		f.Failed = f.Failed || r.Failed() && f.Status == noResponse || f.Status == "" && (r.Failed() || f.Error != "")
	default:
		f.Failed = f.Failed || r.Failed() || f.Panic || r.Level == "" && f.Error != ""
	}
}

// isProse reports whether text has nothing but letters and spaces.
func isProse(text string) bool {
	for i := range len(text) {
		if b := text[i]; b|0x20-'a' > 'z'-'a' && b != ' ' {
			return false
		}
	}
	return true
}

func (rd *Reader) has(m Meaning) bool { return rd.have&(1<<m) != 0 }

func (rd *Reader) value(m Meaning) string {
	if !rd.has(m) {
		return ""
	}
	return rd.found[m].Value
}

// offer takes a field if it is the best so far for its meaning. With again, the
// last value of a repeated key counts, as it does for every JSON parser.
func (rd *Reader) offer(r *Record, f *Facts, rule *keyRule, field Field, again bool) {
	m, rank := rule.meaning, rule.rank
	switch {
	case m.NamesRequest():
		id := idIn(field.Value, rule)
		if id == "" && m != KeyTraceID && !rule.vague && idtext.IsPlaceholder(field.Value) {
			f.Placeholder = field.Value
		}
		field.Value = id
	case isEmpty(field.Value) || field.Value == "-":
		return
	case m == KeyDuration:
		rd.offerDuration(r, f, rule, field, again)
		return
	case m == KeyStatus && httpStatus(field.Value) == "":
		if !mayBeStatus(field.Value) {
			return
		}
		fails := StatusFails(named(statusByName.grpc, field.Value)) || StatusFails(named(statusByName.http, field.Value))
		if rank != 0 && !fails { // status=ok says less than http_status=500
			rank += doubtRank
		}
	case m == KeyPath && !isTarget(field.Value),
		m == KeyError && rule.vague && countDigits(field.Value) == len(field.Value),
		(m == KeyError || m == KeySpanID || m == KeyParentSpanID) && isNothing(field.Value):
		return
	case m == KeyTags:
		rd.readTags(field.Value, true)
		return
	}
	if best := &rd.found[m]; field.Value != "" && (!rd.has(m) || rank < best.rank || again && rank == best.rank) {
		best.Field, best.rank, best.vague = field, rank, rule.vague
		rd.have |= 1 << m
	}
}

// suggest takes a value that was found by its place or its shape, unless a key gave one.
func (rd *Reader) suggest(m Meaning, value string) {
	if value != "" && (!rd.has(m) || rd.found[m].vague) {
		rd.found[m] = finding{Field: Field{Value: value}, rank: lastRank}
		rd.have |= 1 << m
	}
}

func (rd *Reader) findPattern(r *Record) string {
	for _, text := range []string{r.Message, r.Raw} {
		if groups := rd.IDPattern.FindStringSubmatch(text); groups != nil {
			return cmp.Or(groups[min(1, len(groups)-1):]...)
		}
	}
	return ""
}

// named reports whether the request has a name that is more than its trace's.
func (rd *Reader) named() bool {
	return rd.has(KeyGivenID) || rd.has(KeyCorrelationID) || rd.has(KeyRequestID) && !rd.found[KeyRequestID].vague
}

// readText finds what the fields lack in the message and, for an ID, further in.
func (rd *Reader) readText(r *Record, f *Facts) {
	message := r.Message[:min(len(r.Message), textReach)]
	// The message of a record that has an ID in a field may mention any other. In
	// JSON that goes for all facts, unless the message is a list of them.
	inJSON := isJSON(r.Raw)
	apart := rd.named() || rd.has(KeyTraceID) && inJSON
	ids := !apart || rd.Keys.ID != "" && !rd.has(KeyGivenID)
	others := !apart || !rd.has(KeyKind) && !rd.has(KeyStatus) && (!inJSON || strings.Count(message, "=") > 2)
	if ids || others {
		rd.readPairs(r, f, message, ids, others)
	}
	if !rd.named() {
		rd.readTags(message, false)
	} else if !rd.has(KeyTraceID) {
		rd.readLeadingTrace(r, f, message)
	}
	if !rd.has(KeyKind) {
		if n := len(r.Detail); 0 < n && n <= 2 && strings.HasSuffix(message, "]") { // .NET's console has it under the category and scopes
			message = r.Detail[n-1]
		}
		rd.readAccess(r, f, message)
	}
	if rd.named() || rd.has(KeyTraceID) {
		return
	}
	for _, field := range r.Fields { // as in the comment of a logged SQL statement
		rd.readPairs(r, f, field.Value, true, false)
	}
	for _, line := range r.Detail {
		rd.readPairs(r, f, line, true, false)
	}
}

// readLeadingTrace takes a trace ID that the message starts with. A logger puts
// the record's own trace there, while one in a sentence may be another request's.
func (rd *Reader) readLeadingTrace(r *Record, f *Facts, message string) {
	const reach = 100
	if message = strings.TrimPrefix(message, "["); len(message) < len("trace") || !strings.EqualFold(message[:len("trace")], "trace") {
		return
	}
	for pair := range Pairs(message[:min(len(message), reach)]) {
		if rule := rd.rules.find(pair.Key, rd.Keys.factRule); pair.Start == 0 && rule.meaning == KeyTraceID {
			rd.offer(r, f, rule, pair.Field, false)
		}
	}
}

// readPairs takes the IDs that text names, or its other facts, or both.
func (rd *Reader) readPairs(r *Record, f *Facts, text string, ids, others bool) {
	if len(text) < len("id=1") {
		return
	}
	text = text[:min(len(text), textReach)]
	var clients []int
	if others && strings.Contains(text, " HTTP/") && strings.IndexByte(text, '=') >= 0 {
		clients = clientsColumns.FindStringIndex(text)
	}
	for pair := range Pairs(text) {
		rule := rd.rules.find(pair.Key, rd.Keys.factRule)
		// Prose has colons too, and what the client wrote is no field.
		isClients := pair.Start > 0 && (text[pair.Start-1] == '?' || text[pair.Start-1] == '&') || clients != nil && clients[0] <= pair.Start && pair.Start < clients[1]
		isField := (!pair.Colon || text[pair.Start] == '"' || rule.rank == 0) && !isClients
		switch m := rule.meaning; {
		case m.IsID():
			pair.Value, isField = unescaped(pair.Value), ids && (!rule.vague || others && isField && isWellFormed(pair.Value))
		case m == NoMeaning || !others || isClients:
			continue
		case m == KeyDuration:
			if _, length := cutDuration(text[pair.ValueStart:]); length > 0 { // the unit may come after a space
				pair.Value, isField = text[pair.ValueStart:pair.ValueStart+length], true
			}
		case pair.Colon && (m == KeyMethod && isMethod(pair.Value) || (m == KeyPath || m == KeyStatus) && rd.has(KeyMethod)):
			isField = true
		}
		if isField {
			rd.offer(r, f, rule, pair.Field, rule.meaning == KeyCaller) // a logger puts its own caller first
		}
	}
}

// readWork fills in what was asked for, and how it was answered.
func (rd *Reader) readWork(r *Record, f *Facts) {
	f.Kind, f.Peer, f.Caller = rd.value(KeyKind), rd.value(KeyPeer), rd.value(KeyCaller)
	f.Operation, f.Stream = rd.value(KeyOperation), rd.value(KeyStream) == "true"
	if f.Operation != "" && strings.HasPrefix(r.Message, "still running") {
		f.Running, f.Kind = true, ""
		if age, ok := r.Field("agems"); ok {
			rd.offerDuration(r, f, &keyRule{unit: time.Millisecond}, Field{Value: age}, true)
		}
	}
	if method, target, ok := strings.Cut(rd.value(KeyRequestLine), " "); ok && isMethod(method) {
		target, _, _ = strings.Cut(target, " ")
		rd.suggest(KeyMethod, method)
		rd.suggest(KeyPath, target)
	}
	rpc := rd.has(KeyGRPCStatus) || rd.has(KeyRPCService)
	switch method := rd.value(KeyMethod); {
	case method == "":
	case (isMethod(strings.ToUpper(method)) || rd.has(KeyPath) && consistsOf(method, uppers)) && !rd.has(KeyRPCService):
		f.Method = strings.ToUpper(method)
	case rd.has(KeyRPCService) && !strings.Contains(method, "/"):
		f.Operation = cmp.Or(f.Operation, rd.value(KeyRPCService)+"/"+method)
	case rpc || strings.Contains(method, "/"):
		f.Operation, rpc = cmp.Or(f.Operation, method), true
	}
	f.Path = pathOf(rd.value(KeyPath))
	rd.readStatus(f, rpc)
	if f.Kind != "" || f.Running {
		return
	}
	if f.Timed && (strings.HasPrefix(r.Message, "REPORT RequestId: ") || r.Fields.Get("type") == "platform.report") { // Lambda's end of an invocation
		if f.Access = true; r.Value("status") != "success" {
			rd.suggest(KeyError, r.Value("status"))
		}
	}
	timed := f.Timed || f.Unitless != ""
	if f.Access = f.Access || f.Status != "" && (timed || (f.HasWork() || saysOfRequest(r.Message, lastWords)) && !r.Failed() || rd.has(KeyGRPCStatus) && f.HasWork()) || timed && f.Method != "" && f.Path != ""; f.Access {
		f.Outbound = isOutbound(r, rd.value(KeySide))
		if f.Access = !f.Outbound; f.Status == "" && f.Access && saysOfRequest(r.Message, leavingWords) {
			f.Status = noResponse
		}
		f.Stream = f.Stream || f.Status == "101" || strings.Contains(r.Message, "streaming call") || strings.HasSuffix(r.Fields.Get("grpc.method_type"), "_stream")
	}
}

package record

import (
	"slices"
	"strings"
	"time"
)

// A Meaning is what the value under a key is.
type Meaning uint8

// The meanings. Those up to KeyPayload are the parts of a [Record], and the rest
// are its [Facts]. Of those that name a request, the better come first.
const (
	NoMeaning Meaning = iota
	KeyTime
	KeyLevel
	KeyService
	KeyMessage
	// KeyPayload is a message, unless the record has a better one or the value is only data.
	KeyPayload

	// KeyGivenID is where the user said that the ID is.
	KeyGivenID
	KeyCorrelationID
	KeyRequestID
	KeyTraceID
	KeyHopID
	KeyCauseID
	KeySpanID
	KeyParentSpanID

	KeyKind
	KeyOperation
	KeyPeer
	KeyCaller
	KeyStream
	KeySide
	KeyMethod
	KeyPath
	KeyRequestLine
	KeyRPCService
	KeyStatus
	KeyGRPCStatus
	KeyDuration
	KeyError
	KeyErrorType
	KeyStack
	KeyPanic
	// KeyEnding says how an exchange ended, apart from its status.
	KeyEnding
	// KeyTags holds what a header had in brackets, which may be an ID.
	KeyTags
	meaningCount

	partCount = KeyPayload + 1
)

// NamesRequest reports whether m is that of an ID by which a request may go.
func (m Meaning) NamesRequest() bool { return KeyGivenID <= m && m <= KeyTraceID }

// IsID reports whether m is that of a request's, a hop's or a span's ID.
func (m Meaning) IsID() bool { return KeyGivenID <= m && m <= KeyParentSpanID }

// A keyRule says what the value under a key is.
type keyRule struct {
	meaning Meaning
	// vague means that the key often holds other things, so the value or the
	// rest of the record must bear the meaning out.
	vague bool
	// terse means that a letter is enough for a level.
	terse bool
	// rank is lower for the key that wins, where a record has two with one meaning.
	rank int
	// unit is the one that a duration's key ends with, or 0.
	unit time.Duration
	// format is the row of keyedFormats that has the key, if one does.
	format *keyedFormat
}

// vocabulary gives the usual keys, in the form that [FoldKey] gives and the
// better first. An ID's key counts at any depth, and the other facts' inside
// [namespaces]. A duration's key may end with a unit, and it or a status's may start with [qualifiers].
var vocabulary = []struct {
	keyRule
	keys string
}{
	{keyRule{meaning: KeyTime}, "timestamp @timestamp time datetime date ts eventtime timegenerated logtime"},
	{keyRule{meaning: KeyLevel}, "level loglevel levelname severity severitytext lvl"},
	{keyRule{meaning: KeyLevel, vague: true, terse: true}, "sev s l lv"},
	{keyRule{meaning: KeyLevel, vague: true}, "at status priority prio logtype type"},
	{keyRule{meaning: KeyService}, "service servicename svc app appname application approlename cloudrolename"},
	{keyRule{meaning: KeyMessage}, "message msg @message logmessage textpayload"},
	{keyRule{meaning: KeyPayload}, "line logline log payload content raw rawmessage logentry body text description details"},

	{keyRule{meaning: KeyCorrelationID}, "correlationid xcorrelationid httpxcorrelationid requestcorrelationid requestxcorrelationid downstreamxcorrelationid corrid"},
	{keyRule{meaning: KeyRequestID}, `requestid xrequestid reqid httpxrequestid httprequestid requestxrequestid downstreamxrequestid
		awsrequestid functionrequestid @requestid xamznrequestid xedgerequestid requestuuid rayid auditid`},
	{keyRule{meaning: KeyRequestID, vague: true}, "id uniqueid rid cid"},
	{keyRule{meaning: KeyTraceID}, "traceid @tr traceparent ddtraceid oteltraceid xb3traceid logginggoogleapiscom/trace xamzntraceid xraytraceid"},
	{keyRule{meaning: KeyTraceID, vague: true}, "trace"},
	{keyRule{meaning: KeyHopID}, "hopid"},
	{keyRule{meaning: KeyCauseID}, "causationid"},
	{keyRule{meaning: KeySpanID}, "spanid @sp logginggoogleapiscom/spanid"},
	{keyRule{meaning: KeyParentSpanID}, "parentspanid @ps"},

	{keyRule{meaning: KeyKind}, "hopkind"},
	{keyRule{meaning: KeyOperation}, "operation"},
	{keyRule{meaning: KeyPeer}, "peer"},
	{keyRule{meaning: KeyCaller}, "caller"},
	{keyRule{meaning: KeyStream}, "stream"},
	{keyRule{meaning: KeySide}, "spankind grpccomponent @sk direction sourcecontext category"},
	{keyRule{meaning: KeyMethod}, `method httpmethod requestmethod reqmethod grpcmethod rpcmethod fullmethod grpcfullmethod procedure
		csmethod clientrequestmethod verb`},
	{keyRule{meaning: KeyPath}, `route httproute path httppath urlpath requestpath reqpath uri requesturi requesteduri clientrequesturi
		csuristem url httpurl requesturl requrl urloriginal originalurl urlfull httptarget resourcepath endpoint`},
	{keyRule{meaning: KeyRequestLine}, "request requestline httprequest routekey req"},
	{keyRule{meaning: KeyRPCService}, "grpcservice rpcservice"},
	{keyRule{meaning: KeyStatus}, `status statuscode httpcode responsecode
		downstreamstatus elbstatuscode scstatus edgeresponsestatus`},
	{keyRule{meaning: KeyStatus, vague: true}, "code resultcode response resp"},
	{keyRule{meaning: KeyGRPCStatus}, "grpcstatus grpccode grpcstatuscode rpcgrpcstatuscode rpcresponsestatuscode"},
	{keyRule{meaning: KeyDuration}, `duration requestduration requesttime responsetime elapsed elapsedtime latency took timetaken
		reqtime resptime restime latenciesrequest totaltime totalduration
		grpcduration grpctime processingtime processtime executiontime timeelapsed dur rt`},
	{keyRule{meaning: KeyDuration, vague: true}, "time service cost"},
	{keyRule{meaning: KeyError}, "error err errormessage errmessage errormsg errmsg exceptionmessage thrownmessage grpcerror exception exc excvalue integrationerrormessage"},
	{keyRule{meaning: KeyError, vague: true}, "responsecodedetails errorreason desc reason statusdetails errors"},
	{keyRule{meaning: KeyErrorType}, "errortype errtype exceptiontype exctype errorkind errorclass exceptionclass errorname errname thrownname"},
	{keyRule{meaning: KeyStack}, "@x excinfo exctext traceback stacktrace errorstacktrace exceptionstacktrace errorstack errstack stack"},
	{keyRule{meaning: KeyPanic}, "panic"},
	{keyRule{meaning: KeyEnding}, "responseflags terminationstate outcome"},
	{keyRule{meaning: KeyTags}, "tags ids prefix thread"},
}

// namespaces are the objects in which a key means what it does outside. The
// status in http.response.status is the request's, and that in user.status is not.
var namespaces = strings.Fields(`http httprequest httpresponse req request res resp response event attributes fields properties
	state jsonpayload payload context ctx extra data meta metadata metrics record mdc labels span log @fields json nginx apache access accesslog urldetails`)

// qualifiers leave the meaning of a status's or a duration's key as it is.
var qualifiers = strings.Fields("http server request response req resp res")

// A ruleSet holds rules by key.
type ruleSet map[string]keyRule

var exactRules, looseRules, factRules = func() (exact, loose, facts ruleSet) {
	exact, loose, facts = ruleSet{}, ruleSet{}, ruleSet{}
	rank := 0
	add := func(rules ruleSet, rule keyRule, keys string) {
		base := rule.rank
		for key := range strings.FieldsSeq(keys) {
			rank++
			if _, have := rules[key]; !have {
				rule.rank = base + rank
				rules[key] = rule
			}
		}
	}
	for row := range keyedFormats {
		f := &keyedFormats[row]
		for i, keys := range []string{KeyTime: f.time, KeyLevel: f.level, KeyService: f.service, KeyMessage: f.message} {
			add(exact, keyRule{meaning: Meaning(i), format: f}, keys)
		}
	}
	for _, row := range vocabulary {
		if row.meaning < partCount {
			add(loose, row.keyRule, row.keys)
			continue
		}
		if row.vague {
			row.rank = vagueRank
		}
		add(facts, row.keyRule, row.keys)
	}
	return exact, loose, facts
}()

const (
	// lastRank is worse than that of any key in a table, but for the vague keys of facts.
	lastRank = 1000
	// vagueRank puts those after all others, however these are nested or qualified.
	vagueRank = 100 * lastRank
	// doubtRank is added for a value that leaves its meaning in doubt, whatever its key.
	doubtRank = 10 * vagueRank
)

// Keys name the fields or columns of logs that use none of the usual names. One
// that is empty, or that a record lacks, has no effect.
type Keys struct {
	Time, Level, Message, Service string
	// These stay among the record's fields.
	ID, Status, Duration string
}

// Meaning returns what the fields with key may be. For a key such as "status",
// which can be either, it gives the fact and not the part.
func (k *Keys) Meaning(key string) Meaning {
	part, fact := k.rule(key), k.factRule(key)
	if fact.meaning != NoMeaning && !fact.vague {
		return fact.meaning
	}
	if part.vague || part.format != nil && part.format.when != nil && looseRuleFor(key).meaning == NoMeaning && key[0] != '@' {
		return NoMeaning
	}
	return part.meaning
}

// rule returns the part that key is for. The user's names come first.
func (k *Keys) rule(key string) keyRule {
	for i, name := range []string{KeyTime: k.Time, KeyLevel: k.Level, KeyService: k.Service, KeyMessage: k.Message} {
		if name != "" && KeyIs(key, FoldKey(name)) {
			return keyRule{meaning: Meaning(i)}
		}
	}
	return ruleFor(key)
}

// factRule returns the fact that key is for. The user's names come first.
func (k *Keys) factRule(key string) keyRule {
	switch {
	case k.ID != "" && Names(key, FoldKey(k.ID)):
		return keyRule{meaning: KeyGivenID}
	case k.Status != "" && Names(key, FoldKey(k.Status)):
		return keyRule{meaning: KeyStatus}
	case k.Duration != "" && Names(key, FoldKey(k.Duration)):
		words := wordsOf(key)
		return keyRule{meaning: KeyDuration, unit: units[strings.Join(words[max(0, len(words)-1):], "")]}
	}
	for depth, known := 0, true; key != ""; depth++ {
		if rule := usualFact(key); rule.meaning.IsID() && (!rule.vague || depth == 0) || known && rule.meaning > KeyParentSpanID {
			rule.rank += depth * lastRank
			return rule
		}
		var outer string
		outer, key, _ = strings.Cut(key, ".")
		known = known && slices.Contains(namespaces, FoldKey(outer))
	}
	return keyRule{}
}

func usualFact(key string) keyRule {
	if len(key) > 64 { // as no usual key is
		return keyRule{}
	}
	folded := appendFolded(make([]byte, 0, 64), key)
	if rule, ok := factRules[string(folded)]; ok {
		return rule
	}
	for i := max(1, len(folded)-len("milliseconds")); i < len(folded); i++ {
		if unit, ok := units[string(folded[i:])]; ok || string(folded[i:]) == "human" {
			stem := strings.TrimSuffix(string(folded[:i]), "in")
			// "durations" is a plural, and "duration_s" is not.
			if rule := factRules[stem]; rule.meaning == KeyDuration && (i < len(folded)-1 || !isLetter(key[len(key)-2]) || key[len(key)-1] <= 'Z') {
				rule.unit = unit
				return rule
			}
		}
	}
	for _, word := range qualifiers {
		if len(key) > len(word) && strings.EqualFold(key[:len(word)], word) {
			rule := usualFact(strings.TrimLeft(key[len(word):], "_-. "))
			if rule.rank += lastRank / 2; !rule.vague && (rule.meaning == KeyStatus || rule.meaning == KeyDuration) {
				return rule
			}
			break
		}
	}
	return keyRule{}
}

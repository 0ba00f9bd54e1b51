package redact

import "strings"

var (
	portBytes = setOf(digitList + ":.")
	flagBytes = setOf("abcdefghijklmnopqrstuvwxyz-")
)

// flag hides the argument of --password x, and of curl's -u user:password, in a command line or a list of quoted arguments.
func (t *text) flag(dash int) int {
	const longestCluster = len("-sSfu")
	s := t.s
	end := over(s, dash, tokenBytes)
	name, start := s[dash:end], over(s, end, blanks)
	if after, closed := openQuote(s, end); closed && quotes[at(s, dash-1)] {
		if at(s, after) == ',' {
			after++
		}
		start = over(s, after, spaces)
		if _, quoted := openQuote(s, start); !quoted {
			return 0
		}
	}
	if strings.HasPrefix(name, "-p") {
		if next := t.shortPassword(dash, name, start); next > 0 {
			return next
		}
	}
	switch {
	case at(s, end) == '=' && strings.HasSuffix(name, "-user"):
		start = end + 1
	case at(s, end) == ':' && strings.HasPrefix(name, "-u") && !spaces[at(s, end+1)]:
		name, start = "-u", dash+len("-u")
	case start == end:
		return 0
	}
	inside, quoted := openQuote(s, start)
	if !quoted {
		inside = start
	}
	if at(s, inside) == '-' {
		return 0
	}
	word := glance(s, inside)
	if name == "--user" || name == "--proxy-user" || len(name) <= longestCluster && strings.HasSuffix(name, "u") {
		if user, _, _ := strings.Cut(word, ":"); at(s, inside+len(user)) == ':' && !isNumber(user) && !isPlace(word) {
			return t.value(name, secretKey, start)
		}
	}
	if kind := kindOf(name); kind != ordinaryKey && !strings.HasPrefix(name, "--no-") && !proseWords.has(word) {
		return t.value(name, kind, start)
	}
	return 0
}

// shortPassword hides the argument of the -p at dash, which is the rest of name or else is at start. The command must name
// a user with -u, or be named for passwords, as sshpass is. MySQL's programs need no user, and take it only with no space.
func (t *text) shortPassword(dash int, name string, start int) int {
	const longestCommand, shortest, longestPort = 200, 4, 5
	s := t.s
	command := s[max(0, dash-longestCommand):dash]
	command = command[backUntil(command, len(command), lineEnds):]
	joined := name != "-p" || start == dash+len("-p")
	if joined {
		start = dash + len("-p")
	}
	word := glance(s, start)
	if inside, quoted := openQuote(s, start); quoted {
		word = glance(s, inside)
	}
	isPort := over(word, 0, portBytes) == len(word) && (len(word) <= longestPort || !isNumber(word))
	if (!joined || !quotes[at(s, start)]) && (len(word) < shortest || word[0] == '-' || isPort || isPlace(word) || proseWords.has(word)) {
		return 0
	}
	secret := strings.Contains(command, " -u") || strings.Contains(command, " --user") || strings.Contains(command, `"-u`) ||
		strings.HasSuffix(command[:backOver(command, len(command), gaps)], "pass")
	switch {
	case strings.Contains(command, "mysql"):
		secret = joined
	case joined && (over(word, 0, flagBytes) == len(word) || at(word, over(word, 0, flagBytes)) == '='): // a long flag, such as -print
		secret = false
	}
	if !secret {
		return 0
	}
	return t.value("-p", secretKey, start)
}

package redact

import "strings"

const (
	// A path's segment is secret if it has shortestSegment bytes, of which leastRandom are random.
	shortestSegment, leastRandom = 20, 18

	uuidLen, ulidLen, ksuidLen, objectIDLen = 36, 26, 27, 24
)

var vowels = setOf("aeiouyAEIOUY")

func isSecretSegment(segment string) bool {
	if len(segment) < shortestSegment {
		return false
	}
	random, inIDs := 0, 0
	for i := 0; i < len(segment); i++ {
		if isUUID(segment[i:]) {
			i += uuidLen
			continue
		}
		if segment[i] == '%' {
			i += 2
			continue
		}
		end := over(segment, i, alphanumeric)
		if piece := segment[i:end]; isID(piece) {
			inIDs += len(piece)
		} else if isRandom(piece) {
			random += len(piece)
		}
		i = end
	}
	// Beside something random, what looks like an ID is more likely a part of a token.
	return random > 0 && random+inIDs >= leastRandom
}

func isUUID(s string) bool {
	if len(s) < uuidLen {
		return false
	}
	start := 0
	for _, end := range [...]int{8, 13, 18, 23} {
		if s[end] != '-' || over(s[:end], start, hexDigits) != end {
			return false
		}
		start = end + 1
	}
	return over(s[:uuidLen], start, hexDigits) == uuidLen
}

// isID reports whether piece is a ULID, KSUID or ObjectID. Each starts with a
// time, so its first character tells it from most tokens of the same length.
func isID(piece string) bool {
	switch len(piece) {
	case ulidLen:
		return piece[0] == '0' && !strings.ContainsAny(piece, "ILOUilou")
	case ksuidLen:
		return '0' <= piece[0] && piece[0] <= '5'
	case objectIDLen:
		return '4' <= piece[0] && piece[0] <= '7' && over(piece, 0, hexDigits) == objectIDLen
	}
	return false
}

// randomBytes counts the bytes of s that are in random runs of letters and digits.
func randomBytes(s string) (n int) {
	for i := 0; i < len(s); i++ {
		end := over(s, i, alphanumeric)
		if isRandom(s[i:end]) {
			n += end - i
		}
		i = end
	}
	return n
}

// isRandom reports whether a run of letters and digits is neither a number nor
// made of words. It splits the run as one would split camelCase, and finds it
// random if a third of it is in parts that nobody could say, or if it has
// several of the things that are rare in names: short numbers, j, q, x and z.
func isRandom(piece string) bool {
	const shortest, longNumber, several = 5, 6, 3
	if len(piece) < shortest || isNumber(piece) {
		return false
	}
	if len(piece) >= 8 && over(piece, 0, hexDigits) == len(piece) {
		return true
	}
	noise, rare := 0, rareLetters(piece)
	for start, end := 0, 0; start < len(piece); start = end {
		end = partEnd(piece, start)
		if part := piece[start:end]; !isSayable(part) && (!digits[part[0]] || len(part) < longNumber) {
			noise += len(part)
			if digits[part[0]] {
				rare++
			}
		}
	}
	return noise*3 >= len(piece) || rare >= several
}

func rareLetters(piece string) (n int) {
	for i := range len(piece) {
		b := piece[i] | 0x20
		if b == 'j' || b == 'z' || b == 'q' && at(piece, i+1)|0x20 != 'u' || b == 'x' && at(piece, i-1)|0x20 != 'e' {
			n++
		}
	}
	return n
}

// partEnd returns the end of the digits, capitals or word at piece[i].
func partEnd(piece string, i int) int {
	if digits[piece[i]] {
		return over(piece, i, digits)
	}
	end := i + 1
	if isUpper(piece[i]) && !isLower(at(piece, end)) {
		for isUpper(at(piece, end)) && !isLower(at(piece, end+1)) {
			end++
		}
		return end
	}
	for isLower(at(piece, end)) {
		end++
	}
	return end
}

func isSayable(part string) bool {
	const shortest, mostConsonants = 3, 4
	count, consonants := 0, 0
	for i := range len(part) {
		if vowels[part[i]] {
			count, consonants = count+1, 0
		} else if consonants++; consonants > mostConsonants {
			return false
		}
	}
	return len(part) >= shortest && count*6 >= len(part)
}

package idtext_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/corrid/corrid/internal/idtext"
)

func TestCheckNamesTheFault(t *testing.T) {
	for id, want := range map[string]error{
		"00bcf1d7-12c4-93b9-b36a-bc0faac8e428":     nil,
		"host/Ab3dEf9hIj-000001":                   nil,
		"Root=1-67891233-abcdef012345678912345678": nil,
		"|4bf92f35.a1~{x}@+":                       nil,
		"1234/Oldwood/192.168.1.1":                 nil,
		strings.Repeat("a", 255):                   nil,
		strings.Repeat("a", 256):                   idtext.ErrTooLong,
		"":                                         idtext.ErrEmpty,
		"a b":                                      idtext.ErrCharacter,
		"a,b":                                      idtext.ErrCharacter,
		"é":                                        idtext.ErrCharacter,
	} {
		if got := idtext.Check(id); !errors.Is(got, want) {
			t.Errorf("Check(%q) = %v, want %v", id, got, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	rule := regexp.MustCompile(`\A[A-Za-z0-9_.:/+=@|~{}-]{1,255}\z`)
	for c := range 256 {
		id := []byte("abcdefg")
		id[c%len(id)] = byte(c)
		f.Add(string(id))
	}
	f.Fuzz(func(t *testing.T, id string) {
		if got, want := idtext.Check(id) == nil, rule.MatchString(id); got != want {
			t.Errorf("Check(%q) accepts: %v, want %v", id, got, want)
		}
	})
}

package record

import "testing"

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

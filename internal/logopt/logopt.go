// Package logopt holds the options that the three logger adapters share.
package logopt

// Option is a logger adapter's setting.
type Option interface{ idKey() string }

// Key is the Option that renames the ID's key.
type Key string

func (k Key) idKey() string { return string(k) }

// IDKey returns the key that opts give the ID, or otherwise if they give none.
func IDKey[O Option](opts []O, otherwise string) string {
	key := otherwise
	for _, opt := range opts {
		if Option(opt) != nil && opt.idKey() != "" {
			key = opt.idKey()
		}
	}
	return key
}

//go:build tagged

package clash

func httpmw() {}

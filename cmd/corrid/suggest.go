package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// plainWord matches what no shell acts on and no parser takes for a flag. A URL with a password is not plain.
var plainWord = regexp.MustCompile(`^(?:-|[\w./+][\w./:+,=-]*)$`)

// suggestGrep shows the command that tells the story of id, from the logs that cmd read
// and read in the same way. Shells quote differently, and an ID comes from a log, so a
// word that would need quotes is only named, as in PATH.
func suggestGrep(cmd *cobra.Command, id string, paths []string) {
	words := []string{"corrid", "grep", "--tree"}
	if slices.Contains(orStdin(paths), source.Stdin) && !cmd.Flags().Changed("opensearch") {
		words = slices.Insert(words, 0, "... |")
	}
	add := func(word, name string) {
		if !plainWord.MatchString(word) {
			word = strings.ToUpper(name)
		}
		words = append(words, word)
	}
	shared := &cobra.Command{}
	new(readFlags).register(shared)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		// A row sums up a whole request, and so should its story.
		if shared.Flags().Lookup(flag.Name) == nil || flag.Name == "since" || flag.Name == "until" {
			return
		}
		if words = append(words, "--"+flag.Name); flag.NoOptDefVal == "" {
			name, _ := pflag.UnquoteUsage(flag)
			value := flag.Value.String()
			if list, ok := flag.Value.(pflag.SliceValue); ok {
				value = strings.Join(list.GetSlice(), ",")
			}
			add(value, name)
		}
	})
	add(id, "ID")
	for _, path := range paths {
		add(path, "PATH")
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "To see one request:\n  %s\n", strings.Join(words, " "))
}

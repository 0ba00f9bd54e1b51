package main

import (
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/files"
	"github.com/corrid/corrid/cmd/corrid/internal/index"
	"github.com/corrid/corrid/cmd/corrid/internal/opensearch"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

const defaultTimeField = "@timestamp"

// sourceFlags say where the logs are.
type sourceFlags struct {
	cluster  opensearch.Config
	fullScan bool
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.fullScan, "full-scan", false, "read everything, whatever corrid index says")
	flags.StringVar(&f.cluster.URL, "opensearch", "", "search the OpenSearch or Elasticsearch at `URL`")
	flags.StringVar(&f.cluster.Pattern, "index", "", "the `pattern` of the indices to search")
	flags.StringSliceVar(&f.cluster.Fields, "field", nil, "look only in the index's fields with these `names`")
	flags.StringVar(&f.cluster.TimeField, "time-field", defaultTimeField, "the index's time `field`")
	complete(cmd, map[string][]string{"opensearch": nil, "index": nil, "field": nil, "time-field": nil})
}

func (f *sourceFlags) remote() bool { return f.cluster.URL != "" }

// open returns the cluster, or else the logs under paths, or else standard input.
func (f *sourceFlags) open(cmd *cobra.Command, paths []string) (source.Source, error) {
	c := &f.cluster
	if err := refuse(
		rule{f.remote() && c.Pattern == "", "--opensearch needs --index, such as --index 'logs-*'"},
		rule{!f.remote() && (c.Pattern != "" || len(c.Fields) > 0 || c.TimeField != defaultTimeField), "--index, --field and --time-field need --opensearch URL"},
		rule{f.remote() && len(paths) > 0, "search either paths or --opensearch, not both"},
	); err != nil {
		return nil, err
	}
	if !f.remote() {
		logs := files.New(orStdin(paths), cmd.InOrStdin())
		if dir, err := index.DefaultDir(); err == nil && !f.fullScan {
			return index.Use(dir, logs), nil
		}
		return logs, nil
	}
	c.Credentials = opensearch.Credentials{
		APIKey:   os.Getenv("CORRID_OPENSEARCH_API_KEY"),
		Token:    os.Getenv("CORRID_OPENSEARCH_TOKEN"),
		Username: os.Getenv("CORRID_OPENSEARCH_USERNAME"),
		Password: os.Getenv("CORRID_OPENSEARCH_PASSWORD"),
	}
	cluster, err := opensearch.New(*c)
	if err != nil {
		return nil, err
	}
	return cluster, nil
}

func orStdin(paths []string) []string {
	if len(paths) == 0 {
		return []string{source.Stdin}
	}
	return paths
}

// hint tells a user who would have to type the logs so, and reports whether it did.
func (f *sourceFlags) hint(cmd *cobra.Command, paths []string) bool {
	stdin, _ := cmd.InOrStdin().(io.Writer)
	typing := !f.remote() && slices.Contains(orStdin(paths), source.Stdin) && isTerminal(stdin)
	if typing {
		say(cmd.ErrOrStderr(), "reading standard input; name a file or a directory to search that instead")
	}
	return typing
}

// showProgress shows on a terminal how far logs have been read, until end is called.
func (f *sourceFlags) showProgress(cmd *cobra.Command, paths []string, logs source.Source) (end func()) {
	if f.hint(cmd, paths) || !isTerminal(cmd.ErrOrStderr()) {
		return func() {}
	}
	return view.ShowProgress(cmd.ErrOrStderr(), "searching", view.Progress(logs))
}

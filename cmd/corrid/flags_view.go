package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

// colourFlag says whether to use colour.
type colourFlag string

func (f *colourFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(f), "color", "auto", "`when` to use colour: auto, always or never")
	complete(cmd, map[string][]string{"color": {"auto", "always", "never"}})
}

// style returns the style of cmd's standard output, with times shown in zone.
func (f colourFlag) style(cmd *cobra.Command, zone *time.Location) (view.Style, error) {
	style := view.StyleFor(cmd.OutOrStdout())
	style.Zone = zone
	switch f {
	case "auto":
	case "always", "never":
		style.Colour = f == "always"
	default:
		return style, fmt.Errorf("--color is auto, always or never, not %q", string(f))
	}
	return style, nil
}

// A viewFlag is a way for grep to show its records, other than the timeline.
type viewFlag struct {
	name, usage string
	open        func(io.Writer, view.Options) view.View
	// holdsAll means that it needs all the records first, and masks that it hides secrets.
	holdsAll, masks bool
}

var views = []viewFlag{
	{name: "tree", usage: "show who called whom, and how long each hop took", open: view.NewTree, holdsAll: true},
	{name: "hops", usage: "show the tree with no records in it", open: view.NewHops, holdsAll: true},
	{name: "html", usage: "print a web page that needs no network", open: view.NewHTML, holdsAll: true, masks: true},
	{name: "markdown", usage: "print Markdown, for a ticket", open: view.NewMarkdown, holdsAll: true, masks: true},
	{name: "json", usage: "print one JSON object for each record", open: view.NewJSON},
	{name: "raw", usage: "print the records as they were logged", open: view.NewRaw},
}

// viewFlags say how grep shows its records.
type viewFlags struct {
	given []bool // by view

	hide   []string
	noMask bool
	level  string
	max    int
	colour colourFlag
}

func (f *viewFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.given = make([]bool, len(views))
	for i, v := range views {
		flags.BoolVar(&f.given[i], v.name, false, v.usage)
	}
	flags.StringSliceVar(&f.hide, "hide", nil, "leave out the fields with these `keys`")
	flags.BoolVar(&f.noMask, "no-mask", false, "show secrets in --html and --markdown")
	flags.StringVar(&f.level, "level", "", "show only records of this `level` or worse")
	flags.IntVar(&f.max, "max", 0, "show only the first `N` records")
	complete(cmd, map[string][]string{"hide": nil, "max": nil, "level": {"debug", "info", "warn", "error", "fatal"}})
	f.colour.register(cmd)
}

// chosen returns the first view that was asked for, or else the timeline.
func (f *viewFlags) chosen() viewFlag {
	if i := slices.Index(f.given, true); i >= 0 {
		return views[i]
	}
	return viewFlag{open: view.NewTimeline}
}

// holdsAll returns the flag, if one was given, of a view that needs all the records first.
func (f *viewFlags) holdsAll() string {
	if v := f.chosen(); v.holdsAll {
		return "--" + v.name
	}
	return ""
}

// options checks the flags, and returns what they say.
func (f *viewFlags) options(cmd *cobra.Command, zone *time.Location) (view.Options, error) {
	var given []string
	for i, v := range views {
		if f.given[i] {
			given = append(given, "--"+v.name)
		}
	}
	chosen := f.chosen()
	level, known := record.ParseLevel(f.level)
	style, err := f.colour.style(cmd, zone)
	options := view.Options{
		Style:     style,
		Selection: &view.Selection{Level: level, Max: f.max},
		Censor:    view.Censor{Mask: chosen.masks && !f.noMask},
	}
	for _, key := range f.hide {
		options.Censor.Hide = append(options.Censor.Hide, strings.TrimSpace(key))
	}
	return options, errors.Join(err, refuse(
		rule{len(given) > 1, "choose one of " + strings.Join(given, " and ")},
		rule{f.level != "" && !known, fmt.Sprintf("--level is trace, debug, info, notice, warn, error or fatal, not %q", f.level)},
		rule{cmd.Flags().Changed("max") && f.max < 1, "--max takes a number of records, such as --max 100"},
		rule{chosen.name == "raw" && len(f.hide) > 0, "--raw prints records as they were logged, so it cannot be used with --hide"},
		rule{chosen.name == "html" && style.Width > 0, "--html prints a web page, so send it to a file: corrid grep --html ID PATH > request.html"},
	))
}

// open returns the view that writes to out.
func (f *viewFlags) open(out io.Writer, options view.Options) view.View {
	return f.chosen().open(out, options)
}

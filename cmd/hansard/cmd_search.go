package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"hansard/index"
	"hansard/internal/conversation"
	"hansard/internal/query"
	"hansard/internal/terminal"
	"hansard/memory"
)

func init() { verbs = append(verbs, newSearchCommand) }

type searchOptions struct {
	filterFlags
	in     string
	limit  int
	asJSON bool
}

func newSearchCommand(a *app) *cobra.Command {
	var options searchOptions
	command := &cobra.Command{
		Use: "search QUERY", GroupID: groupRead,
		Short: "Find anything that was said or run",
		Example: `  hansard search rounding price            # both words, anywhere in a conversation
  hansard search '"connection refused"'    # a phrase
  hansard search 'panic OR fatal -test'    # either word, and never the third
  hansard search 'migrat*' --in prompt --since 30d
  hansard search src/cart.go --no-verify   # paths and flags as typed`,
		// A query may hold -word and --flag, which cobra would refuse as unknown flags.
		DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			words, err := parseAmongWords(command, args)
			if help, _ := command.Flags().GetBool("help"); help {
				return command.Help()
			} else if err != nil {
				return usageError{err}
			}
			return a.brief(func(ctx context.Context, words []string) error {
				return runSearch(ctx, a, strings.Join(words, " "), options)
			})(command, words)
		},
	}
	options.add(command)
	command.Flags().StringVar(&options.in, "in", "", "only in these `places`: title, prompt, reply, reasoning, arguments, result, memory")
	addLimitFlag(command, &options.limit, 20)
	addJSONFlag(command, &options.asJSON)
	return command
}

// parseAmongWords applies the command's own flags and returns every other argument.
func parseAmongWords(command *cobra.Command, args []string) (words []string, err error) {
	var own []string
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.TrimPrefix(args[i], "--"), "=")
		switch flag := command.Flags().Lookup(name); {
		case args[i] == "--":
			return append(words, args[i+1:]...), command.Flags().Parse(own)
		case args[i] == "-h":
			own = append(own, args[i])
		case flag == nil || !strings.HasPrefix(args[i], "--"):
			words = append(words, args[i])
		case flag.NoOptDefVal == "" && !hasValue && i+1 < len(args):
			own = append(own, args[i], args[i+1])
			i++
		default:
			own = append(own, args[i])
		}
	}
	return words, command.Flags().Parse(own)
}

func runSearch(ctx context.Context, a *app, text string, options searchOptions) error {
	if strings.TrimSpace(text) == "" {
		return usagef("give something to search for")
	}
	filter, filterErr := options.parse()
	places, err := conversation.ParsePlaces(options.in)
	if err = cmp.Or(filterErr, err); err != nil {
		return usageError{err}
	}
	result, err := a.archive.Search(ctx, query.SearchRequest{Query: text, Filter: filter, Places: places, Limit: options.limit})
	if err != nil {
		return err
	}
	defer a.noteIfBehind(ctx)
	if options.asJSON {
		return terminal.JSON(a.out, result)
	}
	for _, hit := range result.Hits {
		printHit(a.out, hit)
	}
	noteSearch(ctx, a, text, result)
	return nil
}

func noteSearch(ctx context.Context, a *app, text string, result query.SearchResult) {
	parsed, _ := index.Parse(text)
	for _, flag := range parsed.ExcludedFlags() {
		a.notef(`-%[1]s leaves out conversations that have %[1]s. To find the flag, write '"-%[1]s"'.`, flag)
	}
	if len(result.Hits) > 0 {
		if result.Total > len(result.Hits) && result.TotalExact {
			a.notef("The best %d of %d; --limit 0 shows all.", len(result.Hits), result.Total)
		} else if result.Total > len(result.Hits) {
			a.notef("The best %d; --limit 0 shows any others.", len(result.Hits))
		}
		if a.out.IsTerminal {
			a.notef("Read the first: %s", openingCommand(result.Hits[0]))
		}
		return
	}
	some, _ := a.archive.List(ctx, query.Filter{}, query.Page{Limit: 1})
	switch {
	case result.Suggestion != "":
		a.notef("No match. Did you mean: %s", result.Suggestion)
	case parsed.Empty():
		a.notef("No match: punctuation alone is not indexed. Add a word that stands next to it.")
	case len(some) == 0:
		a.notef("No match: the archive has no conversations yet. Run `hansard import`.")
	default:
		a.notef("No match. Try fewer words or filters, or a prefix such as conf*.")
	}
}

// folded are the places of which show prints one line unless it is asked for more.
const folded = conversation.InReasoning | conversation.InArguments | conversation.InResult

// openingCommand shows a hit where it stands.
func openingCommand(hit query.Hit) string {
	if hit.Conversation.Source == memory.SourceName && hit.Superseded {
		return fmt.Sprintf("hansard memory show %s --version %d", hit.ID, hit.Revision)
	}
	command := "hansard show " + hit.ID
	if hit.Copy != "" {
		command += " --copy " + hit.Copy
	}
	if hit.Superseded {
		command += fmt.Sprintf(" --revision %d", hit.Revision)
	}
	if hit.Message > 1 {
		command += fmt.Sprintf(" --messages %d-", hit.Message)
	}
	if place, _ := conversation.ParsePlaces(hit.In); place&folded != 0 {
		command += " --full"
	}
	return command
}

func printHit(out *terminal.Output, hit query.Hit) {
	date := terminal.Time(hit.LastActiveAt)
	title := terminal.Fit(labelledTitle(hit.Conversation), out.Width-len(hit.ID)-len(date)-4)
	out.Printf("%s  %s  %s\n", out.Paint(terminal.Cyan, hit.ID), out.Paint(terminal.Dim, date), out.Paint(terminal.Bold, title))
	where := hit.In
	if hit.Message > 0 && hit.In != conversation.InMemory.String() {
		where = fmt.Sprintf("#%d %s", hit.Message, hit.In)
	}
	printSnippet(out, where+":", hit)
	if hit.Superseded {
		state := "erased since"
		if hit.Copy != "" {
			state = "in another copy"
		}
		out.Printf("  %s\n", out.Paint(terminal.Yellow, state+"; read it with: "+openingCommand(hit)))
	}
}

func printSnippet(out *terminal.Output, label string, hit query.Hit) {
	const indent = "    "
	lead, at := "  "+out.Paint(terminal.Dim, label)+" ", 0
	for _, piece := range out.Wrap(hit.Snippet, len(label)+3, len(indent)) {
		line, printed, end := lead, at, at+len(strings.TrimRight(piece, " "))
		for _, match := range hit.Matches {
			if from, to := max(match[0], printed), min(match[1], end); from < to {
				line += hit.Snippet[printed:from] + out.Paint(terminal.Match, hit.Snippet[from:to])
				printed = to
			}
		}
		out.Printf("%s%s\n", line, hit.Snippet[printed:end])
		lead, at = indent, at+len(piece)
	}
}

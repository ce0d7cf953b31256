package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"hansard/bench/corpus"
)

// checkAnswers compares what hansard says about the archive with what the generator put in the store.
func (r *rig) checkAnswers() error {
	problems := []error{r.checkTotals()}
	for _, planted := range r.answers.Planted {
		problems = append(problems, r.checkPlanted(planted))
	}
	return errors.Join(problems...)
}

func (r *rig) checkTotals() error {
	conversations, listErr := ask[[]struct{ Messages int64 }](r, "list", "--all", "--limit", "0")
	usage, usageErr := ask[struct {
		Totals struct {
			Input  int64 `json:"input_tokens"`
			Output int64 `json:"output_tokens"`
		}
	}](r, "usage", "--since", "all")
	if err := errors.Join(listErr, usageErr); err != nil {
		return err
	}
	got := corpus.Totals{Sessions: int64(len(conversations)), InputTokens: usage.Totals.Input, OutputTokens: usage.Totals.Output}
	for _, conversation := range conversations {
		got.Messages += conversation.Messages
	}
	if got != r.answers.Totals {
		return fmt.Errorf("totals are %+v, want %+v", got, r.answers.Totals)
	}
	return nil
}

type hit struct {
	SourceID string `json:"source_id"`
	In       string
}

func (r *rig) checkPlanted(planted corpus.Planted) error {
	found, err := ask[struct{ Hits []hit }](r, "search", planted.Word)
	if want := (hit{planted.Session, planted.In}); err == nil && (len(found.Hits) != 1 || found.Hits[0] != want) {
		return fmt.Errorf("search %s finds %v, want only %v", planted.Word, found.Hits, want)
	}
	return err
}

func ask[V any](r *rig, args ...string) (answer V, err error) {
	data, err := output(r.command(r.hansard, append(args, "--json")...))
	if err == nil {
		err = json.Unmarshal(data, &answer)
	}
	return answer, err
}

package conversation

// PairCalls links calls and results of the same id, in messages given in order.
// Some models reuse ids, so each result takes the latest open call; a result that was
// stamped before its call waits for it.
func PairCalls(messages []*Message) {
	openCalls := map[string]*Call{}
	earlyResults := map[string]*Result{}
	for _, message := range messages {
		for _, block := range message.Blocks {
			switch {
			case block.Call != nil:
				block.Call.Result = nil
				if result, waiting := take(earlyResults, block.Call.ID); waiting {
					block.Call.Result, result.Call = result, block.Call
				} else {
					openCalls[block.Call.ID] = block.Call
				}
			case block.Result != nil:
				block.Result.Call = nil
				if call, open := take(openCalls, block.Result.CallID); open {
					call.Result, block.Result.Call = block.Result, call
				} else {
					earlyResults[block.Result.CallID] = block.Result
				}
			}
		}
	}
}

func take[T *Call | *Result](from map[string]T, id string) (T, bool) {
	value, found := from[id]
	delete(from, id)
	return value, found
}

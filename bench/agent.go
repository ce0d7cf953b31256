package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hansard/internal/config"
)

// tool times the first call to a new `hansard mcp` that may read the whole archive. With no name, it times the start.
func tool(name, arguments string) taker {
	return func(r *rig) (sample, error) {
		ctx, start := context.Background(), time.Now()
		client := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil)
		session, err := client.Connect(ctx, &sdk.CommandTransport{Command: r.command(r.hansard, "mcp", "--recall", config.RecallAll)}, nil)
		if err != nil {
			return sample{}, err
		}
		defer session.Close()
		if name != "" {
			start = time.Now()
			result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
			if err != nil {
				return sample{}, err
			} else if result.IsError {
				return sample{}, fmt.Errorf("the tool %s failed: %+v", name, result.Content[0])
			}
		}
		return sample{time: time.Since(start), peak: -1, written: -1}, nil
	}
}

// hook then waits for the worker that it started, which would disturb the next run.
func hook(r *rig) (sample, error) {
	s, err := cli("hook")(r)
	time.Sleep(200 * time.Millisecond)
	if err == nil {
		_, err = cli("import")(r)
	}
	return s, err
}

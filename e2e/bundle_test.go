//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hansard/internal/goosetest/realgoose"
)

func TestPulledBundleReachesTheModel(t *testing.T) {
	withBothGooses(t, func(t *testing.T, m *realgoose.Machine) {
		remote := serveOneTool(t)
		dir := filepath.Join(m.Home, "orchard")
		putFiles(t, dir, map[string]string{
			"agents/pruner.md":      "\ufeff---\r\nname: pruner\r\ndescription: Prunes\r\n---\r\nCut above the bud.\r\n",
			"skills/graft/SKILL.md": "---\nname: graft\ndescription: Grafts\n---\nBind the scion.\n",
			"bin/serve":             fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", realgoose.HansardPath(t)),
			"extensions.yaml":       "extensions:\n  local: {type: stdio, cmd: ./bin/serve, args: [mcp]}\n  remote: {type: streamable_http, uri: " + remote + "}\n",
		})
		wantAll(t, m.Hansard("agent", "pull", dir, "--yes").Stderr, "bin/serve mcp", remote)
		wantAll(t, callTool(m, "", "orchard_remote__weather", `{}`), "Frost tonight")
		wantAll(t, callTool(m, "", "orchard_local__list", `{}`), "hansard archive")
		wantAll(t, callTool(m, "", "load_skill", `{"name":"`+skillName(m, "orchard", "graft")+`"}`), "Bind the scion")
		wantAll(t, callTool(m, "", "load", `{"source":"pruner"}`), "Cut above the bud")
		wantAll(t, m.Hansard("agent", "pull", dir).Stdout, "Nothing to change") // although Goose has rewritten its settings
		m.Hansard("agent", "pull", "orchard", "--remove")
		m.Run("Anything")
		wantNone(t, string(lastChat(m).Body), "orchard_", "pruner", "Grafts")
	})
}

func serveOneTool(t *testing.T) string {
	server := sdk.NewServer(&sdk.Implementation{Name: "weather", Version: "1"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "weather"}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "Frost tonight"}}}, nil, nil
	})
	listening := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(listening.Close)
	return listening.URL
}

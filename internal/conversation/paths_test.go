package conversation

import (
	"strings"
	"testing"
)

func TestVisitedFolders(t *testing.T) {
	for command, want := range map[string]string{
		`cat lib/deep/notes.txt /shop/api/main.go|wc -l`:            "api,lib/deep",
		`cd web && grep -n x "my docs/a.md" --file=etc/a.txt`:       "etc,my docs,web",
		`ls ./src/ ../other/a /etc/hosts ~/a/b https://host/a a.go`: "src",
		`echo "" '`: "",
	} {
		calls := []*Message{{Blocks: []Block{{Call: sketchCall(&Call{Command: command}, strings.Clone)}}}}
		if got := strings.Join(visitedFolders("/shop", calls), ","); got != want {
			t.Errorf("%s visits %q, want %q", command, got, want)
		}
	}
	calls := []*Message{{Blocks: []Block{{Call: &Call{File: &FileAccess{Path: `C:\shop\src\a.go`}}}, {Call: &Call{File: &FileAccess{Path: "docs"}}}}}}
	if got := strings.Join(visitedFolders(`C:\shop`, calls), ","); got != "docs,src" {
		t.Errorf("file tools visit %q", got)
	}
}

package memory

import (
	"os"
	"testing"

	"hansard/internal/archivetest"
	"hansard/internal/must"
	"hansard/internal/query"
	"hansard/internal/remote"
)

func (d disk) keeper() Keeper {
	d.Setenv("HOME", d.path("home"))
	archive := archivetest.Open(d.TempDir())
	archive.Sources = append(archive.Sources, Source{})
	return Keeper{Archive: archive}
}

// namesakes returns a keeper that has backed up a hint and the script that it imports, and one that
// has pulled both. They have one machine name, so only their writers tell them apart.
func (d disk) namesakes() (author, puller Keeper) {
	author, puller = d.keeper(), d.keeper()
	d.writeAll(map[string]string{"home/AGENTS.md": "@start.sh", "home/start.sh": "echo hello"})
	places := d.places(Project{Folder: d.path("home")})
	must.Equal(d, "files backed up", must.Get(author.BackUp(d.Context(), places, Find(places), false)).Added, 2)
	for _, k := range []Keeper{author, puller} {
		shared := must.Get(remote.Add(d.Context(), k.home(), "shared", remote.Place{URL: d.path("remote")}, remote.Encryption{None: true}))
		must.Get(shared.Sync(d.Context(), k.Archive, remote.Options{Push: true, Pull: true}))
	}
	return author, puller
}

// actions says what a restore would do with each archived file, in order of path.
func (d disk) actions(k Keeper, to string) (actions []Action) {
	for _, record := range must.Get(k.List(d.Context(), query.Filter{})) {
		must.Equal(d, record.Path+" passes for this machine's", record.Local, true)
		version := must.Get(k.Version(d.Context(), record, Moment{}))
		actions = append(actions, PlanRestore(d.places(), []File{version.File}, to)[0].Action)
	}
	return actions
}

func TestAPulledScriptIsNotPutInPlace(t *testing.T) {
	d := newDisk(t)
	author, puller := d.namesakes()
	must.Do(os.RemoveAll(d.path("home")))
	must.Equal(t, "by the home that backed them up", d.actions(author, ""), []Action{Create, Create})
	must.Equal(t, "by the home that pulled them", d.actions(puller, ""), []Action{Create, Refuse})
	must.Equal(t, "into a folder", d.actions(puller, d.path("to")), []Action{Create, Create})
}

func TestAPulledLogHasNoScriptBackedUp(t *testing.T) {
	d := newDisk(t)
	author, puller := d.namesakes()
	d.expect(Find(must.Get(author.Places(t.Context()))), map[string]string{"home/AGENTS.md": "hints project", "home/start.sh": "import project"})
	d.expect(Find(must.Get(puller.Places(t.Context()))), map[string]string{"home/AGENTS.md": "hints project"})
}

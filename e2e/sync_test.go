//go:build e2e

package e2e

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"hansard/internal/goosetest"
	"hansard/internal/goosetest/realgoose"
	"hansard/internal/must"
)

func TestSync(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T) func(*testing.T) sharedPlace{
		"folder": func(*testing.T) func(*testing.T) sharedPlace { return newSharedFolder },
		"s3":     func(t *testing.T) func(*testing.T) sharedPlace { return startSeaweed(t).newPrefix },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newPlace := open(t)
			// This one kills the server, so the others wait for it.
			t.Run("kills", func(t *testing.T) { killsLoseNothing(&fleet{t: t, place: newPlace(t)}) })
			for name, test := range map[string]func(*fleet){
				"converge": homesConverge, "faults": faultsAreNamed, "cost": costFollowsTheChange, "forget": forgetTravels, "watcher": watcherSyncs,
			} {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					test(&fleet{t: t, place: newPlace(t)})
				})
			}
		})
	}
}

func homesConverge(f *fleet) {
	t := f.t
	laptop, server, desktop := f.join("laptop"), f.join("server"), f.join("desktop")
	ci := f.join("ci", "--public-key", f.publicKey)
	// All of these have the same Goose id and time of creation.
	apples := laptop.store.Chat("Apples", "Prune the orchard", "The bramley is pruned.")
	wantSame(t, "Goose's id", server.store.Chat("Pears", "Water the orchard", "The comice is watered."), apples)
	ci.store.Chat("Plums", "Net the orchard", "The damson is netted.")
	// The desktop began with a copy of the laptop's store.
	laptop.store.Checkpoint()
	desktop.store.Close()
	goosetest.Replace(t, desktop.SessionsDir(), laptop.SessionsDir())
	laptop.store.Turn(apples, "And the rest of the orchard?", "Tomorrow.")
	hints := filepath.Join(".config", "goose", ".goosehints")
	putFiles(t, laptop.Home, map[string]string{hints: "Prefer russets.\n"})
	laptop.Hansard("memory", "backup")

	for _, m := range []*member{ci, laptop, server, desktop, laptop, server, ci} {
		m.share()
	}
	want := laptop.answers()
	wantSame(t, "the server's answers", server.answers(), want)
	wantSame(t, "the desktop's answers", desktop.answers(), want)
	wantSame(t, "conversations", desktop.titles(), "Apples Pears Plums")
	wantSame(t, "hits", len(desktop.find("orchard")), 3)
	wantSame(t, "the server's conversations", laptop.titles("--machine", "server"), "Pears")
	wantSame(t, "tokens of four turns", inputTokens(server.Machine), 400)
	wantSame(t, "what CI can read", ci.titles(), "Plums")
	ci.fails(1, "only the public key", "sync", "--pull")

	for _, name := range f.place.names() {
		wantNone(t, name+string(f.place.read(name)), "Apples", apples, laptop.find("bramley")[0].ID, laptop.Root, "laptop", f.publicKey, "\x28\xb5\x2f\xfd")
	}
	wantAll(t, f.plainText(), "bramley", "damson", "russets")

	fresh := f.join("fresh")
	fresh.sync()
	wantSame(t, "an empty home's answers", fresh.answers(), want)
	wantSame(t, "an empty home's logs are the laptop's", maps.Equal(fresh.logs(), laptop.logs()), true)
	fresh.Hansard("verify")
	fresh.sync("--audit")
	wantSame(t, "hits in memory", len(fresh.find("russets")), 1)
	fresh.Hansard("memory", "restore", "--machine", "laptop", "--yes")
	restored, _ := os.ReadFile(filepath.Join(fresh.Home, hints))
	wantSame(t, "the restored hints", string(restored), "Prefer russets.\n")
	resumesPulled(fresh, fresh.find("comice")[0].ID)
}

func resumesPulled(m *member, id string) {
	m.store.Close()
	m.Hansard("resume", id, "--text", "Go on")
	wantAll(m.t, m.Endpoint.Requests(realgoose.Chat)[0].Text("user", "assistant"), "The comice is watered.")
}

func killsLoseNothing(f *fleet) {
	t := f.t
	laptop := f.join("laptop", "--object-size", "1KB")
	for i := range 21 {
		picture := make([]byte, 50_000)
		_, _ = rand.Read(picture)
		laptop.store.NewSession(goosetest.Session{Title: fmt.Sprint("Row", i)}, goosetest.User(goosetest.Text("The orchard today"), goosetest.Image(picture)))
	}
	laptop.Hansard("import")

	interrupt := func(what string, stop func(*exec.Cmd)) {
		client, started, stopped := laptop.HansardCommand("sync"), make(chan bool), make(chan bool)
		f.place.afterUploads(100, func() { <-started; stop(client); close(stopped) })
		must.Do(client.Start())
		if close(started); client.Wait() == nil {
			t.Fatalf("the sync ended well although %s was killed", what)
		}
		select {
		case <-stopped:
		case <-time.After(time.Minute):
			t.Fatalf("the sync failed before %s was killed", what)
		}
	}
	interrupt("the client", func(client *exec.Cmd) { _ = client.Process.Kill() })
	early := f.join("early")
	early.sync()
	early.Hansard("verify")
	interrupt("the server", func(*exec.Cmd) { f.place.crash() })
	f.place.recover()
	laptop.sync()
	if count := len(f.objects()); count <= 1000 {
		t.Fatalf("only %d objects", count)
	}
	wantSame(t, "bytes on the remote", laptop.sync("--audit").Audited.Bytes, laptop.logBytes())

	fresh := f.join("fresh")
	client := fresh.HansardCommand("sync")
	must.Do(client.Start())
	for deadline := time.Now().Add(time.Minute); len(fresh.logs()) == 0 && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
	_, _ = client.Process.Kill(), client.Wait()
	for _, m := range []*member{early, fresh} {
		m.sync()
		m.Hansard("verify")
		wantSame(t, "the logs are the laptop's", maps.Equal(m.logs(), laptop.logs()), true)
		wantSame(t, "answers", m.answers(), laptop.answers())
	}
	if prefix, ok := f.place.(*sharedPrefix); ok && prefix.continued.Load() == 0 {
		t.Error("no listing had a second page")
	}
}

func faultsAreNamed(f *fleet) {
	t := f.t
	laptop := f.join("laptop")
	for _, title := range []string{"Apples", "Pears", "Plums"} {
		laptop.store.Chat(title, "Prune the orchard", "Done.")
		laptop.share()
	}
	stranger := f.machine("stranger")
	other, err := age.GenerateHybridIdentity()
	must.Do(err)
	otherFile := filepath.Join(stranger.Home, "other.txt")
	must.Do(os.WriteFile(otherFile, []byte(other.String()), 0o600))
	stranger.fails(1, "wrong key", f.add("--key", otherFile)...)
	stranger.fails(1, "wrong key", f.add("--public-key", other.Recipient().String())...)
	stranger.fails(1, "it is encrypted", f.add()...)
	stranger.fails(1, "does not exist", append([]string{"remote", "add", "shared"}, f.place.absent()...)...)
	if _, isS3 := f.place.(*sharedPrefix); isS3 {
		stranger.Env["AWS_SECRET_ACCESS_KEY"] = "mistyped"
		stranger.fails(1, "refused the credentials", f.add("--key", f.keyFile)...)
		delete(stranger.Env, "AWS_SECRET_ACCESS_KEY")
		delete(stranger.Env, "AWS_ACCESS_KEY_ID")
		stranger.fails(1, "no AWS credentials", f.add("--key", f.keyFile)...)
		profile := fmt.Sprintf("[backup]\naws_access_key_id = %s\naws_secret_access_key = %s\n", accessKey, secretKey)
		putFiles(t, stranger.Home, map[string]string{".aws/credentials": profile})
		stranger.Hansard(f.add("--key", f.keyFile, "--profile", "backup")...)
		wantSame(t, "logs pulled with a profile", stranger.sync().Pulled.Logs, 4)
		for _, m := range []*member{laptop, stranger} {
			if found := m.Try(m.Command("grep", "-r", "-e", accessKey, "-e", secretKey, m.HansardHome)); found.Code != 1 {
				t.Errorf("credentials in the home: %+v", found)
			}
		}
	}

	objects := f.objects()
	altered := f.place.read(objects[0])
	altered[len(altered)-20] ^= 1
	f.place.write(objects[0], altered)
	f.place.remove(objects[1])
	fresh := f.join("fresh")
	fresh.fails(3, objects[0]+" is altered", "sync")
	wantSame(t, "what is sound arrives", fresh.titles(), "Plums")
	fresh.Hansard("verify")
	laptop.fails(3, objects[0]+" is altered", "sync", "--audit")
	laptop.fails(3, objects[1]+" is missing", "sync", "--audit")
	laptop.sync("--repair")
	fresh.sync()
	fresh.sync("--audit")
	wantSame(t, "after the repair the logs are the laptop's", maps.Equal(fresh.logs(), laptop.logs()), true)
}

func costFollowsTheChange(f *fleet) {
	t := f.t
	laptop, server := f.join("laptop"), f.join("server")
	// measure takes the server's word where there is one.
	measure := func(m *member) (requests, uploaded int64) {
		prefix, isS3 := f.place.(*sharedPrefix)
		if isS3 {
			prefix.requests.Store(0)
			prefix.uploaded.Store(0)
		}
		report := m.sync()
		if isS3 {
			wantSame(t, "requests reported", report.Requests, prefix.requests.Load())
			wantSame(t, "bytes reported", report.Sent, prefix.uploaded.Load())
		}
		return report.Requests, report.Sent
	}
	id := laptop.store.Chat("Apples", "Prune the orchard", "Done.")
	server.store.Chat("Pears", "Water the orchard", "Watered.")
	for _, m := range []*member{laptop, server, laptop} {
		m.share()
	}
	few, _ := measure(laptop)
	wantSame(t, "requests with two machines", few, 3+2)

	laptop.store.Batch(func() {
		for i := range 300 {
			laptop.store.Chat(fmt.Sprint("Row", i), "Count the trees", rand.Text())
			laptop.store.Turn(id, "And the next row?", strings.Repeat(rand.Text(), 3)+rand.Text()+rand.Text())
		}
	})
	laptop.share()
	server.sync()
	for _, m := range []*member{laptop, server} {
		many, uploaded := measure(m)
		wantSame(t, "requests with 300 more conversations", many, few)
		wantSame(t, "bytes uploaded", uploaded, 0)
	}

	laptop.store.Turn(id, "Is that all?", "That is all.")
	laptop.Hansard("import")
	// The bound is met even without an allowance for the turn itself.
	if _, uploaded := measure(laptop); uploaded == 0 || uploaded > 10_000 {
		t.Errorf("one turn uploaded %d bytes", uploaded)
	} else {
		t.Logf("one turn uploaded %d bytes", uploaded)
	}
	wantSame(t, "objects pulled for one turn", server.sync().Pulled.Objects, 1)

	must.Do(os.Remove(filepath.Join(laptop.HansardHome, "remotes", "shared.objects")))
	_, uploaded := measure(laptop)
	wantSame(t, "bytes uploaded after the state was lost", uploaded, 0)
}

func forgetTravels(f *fleet) {
	t := f.t
	laptop, server := f.join("laptop"), f.join("server")
	ci := f.join("ci", "--public-key", f.publicKey)
	const token = "tok-5f0c2b7a91d44e6b"
	server.store.Chat("Apples", "Prune the orchard", "The bramley is pruned.")
	server.store.Chat("Diary", "Keep this private", "The quince is a secret.")
	build := ci.store.Chat("Build", "Deploy the orchard with "+token, "Deployed.")
	for _, m := range []*member{server, ci, laptop} {
		m.share()
	}
	wantAll(t, f.plainText(), "quince", token)

	wantAll(t, laptop.Hansard("forget", laptop.find("quince")[0].ID, "--yes").Stderr, "hansard sync")
	blank := laptop.HansardCommand("forget", "--text", "--yes")
	blank.Stdin = strings.NewReader(token)
	laptop.Must(blank)
	laptop.sync()
	wantNone(t, f.plainText(), "quince", "Diary", token)
	wantAll(t, f.plainText(), "bramley", "Deployed.")

	// CI has not heard of it, and goes on with the conversation.
	ci.store.Turn(build, "Roll back "+token, "The medlar is rolled back.")
	fresh := f.join("fresh")
	for _, m := range []*member{ci, server, laptop, fresh} {
		m.share()
		m.Hansard("verify")
		wantSame(t, "hits for what was forgotten", len(m.find("quince"))+len(m.find(token)), 0)
	}
	wantNone(t, f.plainText(), "quince", "Diary", token)
	wantSame(t, "conversations", fresh.titles(), "Apples Build")
	wantSame(t, "hits for the later turn", len(laptop.find("medlar")), 1)
	for _, m := range []*member{server, laptop} {
		wantSame(t, "answers", m.answers(), fresh.answers())
		wantSame(t, "bytes sent once all have heard", m.sync().Sent, 0)
		m.sync("--audit")
	}
}

func watcherSyncs(f *fleet) {
	t := f.t
	server, laptop := f.join("server"), f.machine("laptop")
	server.store.Chat("Pears", "Water the orchard", "Watered.")
	server.share()
	await := func(what string, done func() bool) {
		for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(500 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the watcher did not %s:\n%s", what, laptop.Hansard("watcher", "status").Stdout)
			}
		}
	}
	watcher := laptop.HansardCommand("watcher", "run")
	must.Do(watcher.Start())
	defer func() { _, _ = watcher.Process.Kill(), watcher.Wait() }()
	laptop.store.Chat("Apples", "Prune the orchard", "Done.")
	await("import", func() bool { return laptop.titles() == "Apples" })
	laptop.Hansard(f.add("--key", f.keyFile)...)
	await("pull and push", func() bool { return laptop.titles() == "Apples Pears" && strings.Contains(f.plainText(), "Apples") })

	if _, isS3 := f.place.(*sharedPrefix); isS3 {
		// The server does not answer the next upload until the test ends.
		stalled := make(chan bool)
		f.place.afterUploads(1, func() { close(stalled); <-t.Context().Done() })
		laptop.store.Chat("Plums", "Net the orchard", "Done.")
		select {
		case <-stalled:
		case <-time.After(time.Minute):
			t.Fatal("the watcher did not push a new conversation")
		}
	} else {
		f.place.crash()
		laptop.store.Chat("Plums", "Net the orchard", "Done.")
		await("report the absent remote", func() bool { return strings.Contains(laptop.Hansard("watcher", "status").Stdout, "connect ") })
	}
	laptop.store.Chat("Quinces", "Pick the orchard", "Done.")
	laptop.Hansard("import") // which is killed before a stalled upload gives up
	wantSame(t, "conversations without the remote", laptop.titles(), "Apples Pears Plums Quinces")
}

package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"time"
)

// page times one request to a new `hansard serve`, to its last byte. The server has given only its first page before.
func page(path string) taker {
	return func(r *rig) (sample, error) {
		server := r.command(r.hansard, "serve", "--addr", "127.0.0.1:0", "--no-open")
		stdout, err := server.StdoutPipe()
		must(err)
		must(server.Start())
		defer func() { _, _ = server.Process.Kill(), server.Wait() }()
		address, err := bufio.NewReader(stdout).ReadString('\n')
		if err != nil {
			return sample{}, fmt.Errorf("hansard serve printed no address: %w", err)
		}
		jar, _ := cookiejar.New(nil)
		client := &http.Client{Jar: jar}
		if _, err := fetch(client, strings.TrimSpace(address)); err != nil {
			return sample{}, err
		}
		origin, _, _ := strings.Cut(address, "/?")
		start := time.Now()
		size, err := fetch(client, origin+path)
		return sample{time: time.Since(start), peak: -1, written: -1, note: bytesText(size) + " of HTML"}, err
	}
}

func fetch(client *http.Client, address string) (size int64, err error) {
	response, err := client.Get(address)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s: %s", address, response.Status)
	}
	return io.Copy(io.Discard, response.Body)
}

func longestConversation(r *rig) (sample, error) {
	longest, err := ask[[]struct {
		ID       string
		Messages int
	}](r, "list", "--sort", "messages", "--limit", "1")
	if err != nil || len(longest) == 0 {
		return sample{}, fmt.Errorf("no longest conversation: %w", err)
	}
	s, err := page("/c/" + longest[0].ID)(r)
	s.note = fmt.Sprintf("%d messages; %s", longest[0].Messages, s.note)
	return s, err
}

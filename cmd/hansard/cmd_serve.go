package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"hansard/internal/web"
)

func init() { verbs = append(verbs, newServeCommand) }

const usualAddress = "127.0.0.1:4267"

type serveOptions struct {
	address string
	noOpen  bool
}

func newServeCommand(a *app) *cobra.Command {
	var options serveOptions
	command := &cobra.Command{
		Use: "serve", GroupID: groupRead, Args: cobra.NoArgs,
		Short: "Browse, search and chart the archive in a browser",
		Example: `  hansard serve
  hansard serve --addr 127.0.0.1:8080 --no-open`,
		RunE: func(command *cobra.Command, _ []string) error { return runServe(command.Context(), a, options) },
	}
	command.Flags().StringVar(&options.address, "addr", "", "listen on this loopback `host:port` (default "+usualAddress+", or a free port if that is taken)")
	command.Flags().BoolVar(&options.noOpen, "no-open", false, "only print the address to open")
	return command
}

func runServe(ctx context.Context, a *app, options serveOptions) error {
	listener, err := listenOnLoopback(options.address)
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := a.load(); err != nil {
		return err
	}
	_ = a.remember() // A home that cannot be written can still be read.
	pages := web.New(ctx, loadForPage)
	guard := web.NewGuard(pages, listener.Addr().(*net.TCPAddr))
	a.out.Printf("%s\n", guard.URL())
	a.notef("hansard is serving at that address. Press Ctrl-C to stop.")
	if !options.noOpen {
		go openBrowser(guard.URLForOneUse())
	}
	server := &http.Server{Handler: guard, ConnContext: web.WithPeer, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	pages.Wait()
	return nil
}

// loadForPage reads the settings anew, so that a change made anywhere applies at once.
func loadForPage() (web.Setup, error) {
	var a app
	err := a.load()
	return web.Setup{Archive: a.archive, Config: a.config, Harnesses: harnesses()}, err
}

func listenOnLoopback(address string) (net.Listener, error) {
	if address == "" {
		if listener, err := net.Listen("tcp", usualAddress); err == nil {
			return listener, nil
		}
		return net.Listen("tcp", "127.0.0.1:0")
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, usagef("--addr %q is not a host and port, such as %s", address, usualAddress)
	}
	if host == "" {
		host = "127.0.0.1"
	} else if !web.IsLoopback(host) {
		return nil, usagef("--addr %s is not a loopback address; to use the app from another machine, forward its port with `ssh -L`", address)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --addr", err)
	}
	return listener, nil
}

func openBrowser(url string) {
	browser.Stdout, browser.Stderr = nil, nil
	if err := browser.OpenURL(url); err != nil {
		fmt.Fprintln(os.Stderr, "No browser could be started. Open the address yourself.")
	}
}

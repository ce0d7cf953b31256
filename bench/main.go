// Bench measures hansard's commands on a generated Goose store, beside a baseline of C tools, and
// checks their answers. It prints Markdown, and needs sqlite3 and zstd.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"

	"hansard/bench/corpus"
	"hansard/internal/goosetest"
)

const examples = `Examples:
  make bench                                    2,000 sessions
  make bench BENCHFLAGS='-shape tiny,cjk'       other shapes
  go run ./bench -shape 2000 -generate DIR      keep a store, to profile on or to pass to -store
  go run ./bench -store DIR -only '^search'     some rows, with the bin/hansard that is there
  make bench BENCHFLAGS=-watcher                the watcher instead, in about six minutes

Flags:`

type options struct {
	shapes, store, generate, hansard string
	seed                             uint64
	runs                             int
	only                             regexp.Regexp
	watcher                          bool
}

func main() {
	log.SetFlags(0)
	o := parseFlags()
	if o.generate != "" {
		must(os.Mkdir(o.generate, 0o700))
		generate(shapeNamed(o.shapes), o.seed, o.generate)
		return
	}
	if !runAll(o) {
		os.Exit(1)
	}
}

func parseFlags() *options {
	o := &options{only: *regexp.MustCompile(".")}
	flag.StringVar(&o.shapes, "shape", "2000", "the stores to generate, from: "+shapeNames())
	flag.Uint64Var(&o.seed, "seed", 1, "the generator's seed")
	flag.StringVar(&o.store, "store", "", "measure on a copy of this `GOOSE_PATH_ROOT` instead")
	flag.StringVar(&o.generate, "generate", "", "only write the store to this new `folder`")
	flag.StringVar(&o.hansard, "hansard", "bin/hansard", "the `program` to measure")
	flag.IntVar(&o.runs, "runs", 3, "runs of each slow command; quick ones get five times as many")
	flag.TextVar(&o.only, "only", &o.only, "measure only the rows that match this `regexp`")
	flag.BoolVar(&o.watcher, "watcher", false, "measure a running watcher instead; its rows for -only are latency, steady, edit, idle and soak")
	flag.Usage = func() {
		log.Print(examples)
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() > 0 || o.runs < 1 {
		flag.Usage()
		os.Exit(2)
	}
	return o
}

func runAll(o *options) (passed bool) {
	run := runOn
	if o.watcher {
		run = runWatcher
	}
	if o.store != "" {
		return run(o, "Store "+o.store, func(root string) { copyStore(o.store, root) })
	}
	var shapes []corpus.Shape
	for name := range strings.SplitSeq(o.shapes, ",") {
		shapes = append(shapes, shapeNamed(name))
	}
	passed = true
	for _, shape := range shapes {
		title := fmt.Sprintf("Shape %s, seed %d", shape.Name, o.seed)
		passed = run(o, title, func(root string) { generate(shape, o.seed, root) }) && passed
	}
	return passed
}

func generate(shape corpus.Shape, seed uint64, root string) {
	log.Printf("Generating shape %s...", shape.Name)
	library, err := corpus.GoSources(".")
	must(err)
	shape.Write(goosetest.Program{}, root, library, seed)
}

func shapeNamed(name string) corpus.Shape {
	i := slices.IndexFunc(corpus.Shapes, func(shape corpus.Shape) bool { return shape.Name == name })
	if i < 0 {
		log.Fatalf("no shape %q: choose from %s", name, shapeNames())
	}
	return corpus.Shapes[i]
}

func shapeNames() string {
	var names []string
	for _, shape := range corpus.Shapes {
		names = append(names, shape.Name)
	}
	return strings.Join(names, ",")
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

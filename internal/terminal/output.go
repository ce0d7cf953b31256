package terminal

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/term"
)

// widthOffTerminal is where folded lines are cut when there is no terminal to fit.
const widthOffTerminal = 160

// Output is a buffered stream that knows whether a person is looking at it.
type Output struct {
	*bufio.Writer
	file       *os.File
	IsTerminal bool
	Width      int
	colour     bool
	endPager   func()
}

func New(file *os.File) *Output {
	o := &Output{Writer: bufio.NewWriterSize(file, 64<<10), file: file, Width: widthOffTerminal}
	if o.IsTerminal = term.IsTerminal(int(file.Fd())); o.IsTerminal {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			o.Width = max(width, 40)
		}
		o.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableColour(file)
	}
	return o
}

// Printf does not clean its arguments.
func (o *Output) Printf(format string, args ...any) { fmt.Fprintf(o, format, args...) }

// Page sends what follows through $HANSARD_PAGER, $PAGER or less, if the output is a terminal.
func (o *Output) Page() {
	words := strings.Fields(cmp.Or(os.Getenv("HANSARD_PAGER"), os.Getenv("PAGER"), "less"))
	if !o.IsTerminal || len(words) == 0 {
		return
	}
	pager := exec.Command(words[0], words[1:]...)
	pager.Stdout, pager.Stderr = o.file, os.Stderr
	pager.Env = append(os.Environ(), "LESS="+cmp.Or(os.Getenv("LESS"), "-FX")+" -R")
	input, err := pager.StdinPipe()
	if err != nil || o.Flush() != nil || pager.Start() != nil {
		return
	}
	o.Reset(input)
	o.endPager = func() {
		_ = input.Close()
		_ = pager.Wait()
	}
}

// Closed reports whether nobody is reading any more.
func (o *Output) Closed() bool {
	_, err := o.Write(nil)
	return err != nil
}

// Close flushes, and waits for the pager. Leaving a pager early is no error.
func (o *Output) Close() error {
	err := o.Flush()
	if o.endPager != nil {
		o.endPager()
		return nil
	}
	return err
}

// Style is a look for text that is already clean.
type Style string

const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
	Match  Style = "1;33"
)

func (o *Output) Paint(style Style, text string) string {
	if !o.colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

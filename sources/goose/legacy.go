package goose

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hansard/internal/raw"
	"hansard/sources"
)

const (
	legacySuffix = ".jsonl"
	linesTable   = "lines"
	fileTable    = "file"
)

// A legacy file is kept as its lines with their endings, and a row that says how it was saved.
var (
	linesLayout = raw.NewLayout(linesTable, "text", "end")
	fileLayout  = raw.NewLayout(fileTable, "name", "mark")
)

var byteOrderMarks = []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}

func legacyID(path string) string { return strings.TrimSuffix(filepath.Base(path), legacySuffix) }

func readLegacy(path string) ([]raw.Row, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, sources.Skip("not a regular file")
	case info.Size() > raw.MaxSessionBytes:
		return nil, errSessionTooLarge
	case info.Size() > measureAfter:
		if err := measureLegacy(path); err != nil {
			return nil, err
		}
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return legacyRows(filepath.Base(path), data)
}

// measureLegacy refuses a large file that is past a limit before any of it is kept in memory.
func measureLegacy(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 1<<20)
	for lines, length := 0, 0; lines <= raw.MaxSessionRows+1; {
		part, continues, err := reader.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if length += len(part); length > raw.MaxRowBytes {
			return errRowTooLarge
		}
		if !continues {
			lines, length = lines+1, 0
		}
	}
	return errTooManyRows
}

func legacyRows(name string, data []byte) ([]raw.Row, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(raw.String(text)) == "" {
		return nil, sources.Skip("empty file")
	}
	rows, err := splitLines(raw.String(text))
	if err != nil {
		return nil, err
	}
	if !blankHeaders(rows) {
		if decodeLine(rows[0].Values[0].Text).Damage == errTooDeep.Error() {
			return nil, errTooDeep
		}
		return nil, sources.Skip("not a Goose session: no line is a header or a message")
	}
	mark := ""
	for _, candidate := range byteOrderMarks {
		if strings.HasPrefix(raw.String(data), candidate) {
			mark = candidate
		}
	}
	return append(rows, raw.Row{Layout: fileLayout, Values: []raw.Value{raw.TextValue(name), raw.BlobValue(mark)}}), nil
}

func splitLines(text string) ([]raw.Row, error) {
	var rows []raw.Row
	for line := range strings.Lines(text) {
		content := strings.TrimRight(line, "\r\n")
		if len(content) > raw.MaxRowBytes {
			return nil, errRowTooLarge
		} else if len(rows) > raw.MaxSessionRows {
			return nil, errTooManyRows
		}
		rows = append(rows, raw.Row{Layout: linesLayout, Values: []raw.Value{raw.TextValue(content), raw.TextValue(line[len(content):])}})
	}
	return rows, nil
}

// blankHeaders removes credentials from every line that is not a message, and reports whether the file is Goose's.
func blankHeaders(rows []raw.Row) (isSession bool) {
	cut := false
	for _, row := range rows {
		line := &row.Values[0]
		if strings.Contains(line.Text[:min(len(line.Text), 120)], `"role"`) && isSession {
			cut = false
			continue
		}
		part := decodeLine(line.Text)
		isSession = isSession || part.Header != nil || part.Message != nil
		switch {
		case part.Message != nil:
			cut = false
		case cut && line.Text != "":
			// A header broken over lines can hold values on lines that do not mention their key.
			line.Text = cutMark
		default:
			line.Text = blankCredentials(line.Text)
			cut = cut || strings.HasSuffix(line.Text, cutMark)
		}
	}
	return isSession
}

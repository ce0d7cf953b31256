package terminal

import (
	"slices"
	"strings"
)

// Column describes a column of a Table.
type Column struct {
	Title string
	Right bool
	// Shrinks lets the column be cut so that the table fits a terminal.
	Shrinks bool
	// Optional columns are left out, the last first, of a table that is too wide even when cut.
	Optional bool
	Style    Style
}

const (
	columnGap       = 2
	narrowestShrunk = 12
)

// Table prints aligned rows under a heading. It cleans every cell.
func (o *Output) Table(columns []Column, rows [][]string) {
	heading, widths := make([]string, len(columns)), make([]int, len(columns))
	for i, column := range columns {
		heading[i], widths[i] = column.Title, Width(column.Title)
	}
	for _, row := range rows {
		for i := range row {
			row[i] = Line(row[i])
			widths[i] = max(widths[i], Width(row[i]))
		}
	}
	if o.IsTerminal {
		widths = fitted(columns, widths, o.Width)
	}
	o.tableRow(columns, widths, heading, true)
	for _, row := range rows {
		o.tableRow(columns, widths, row, false)
	}
}

// leftOut is the width of a column that is not printed. It cancels the column's gap.
const leftOut = -columnGap

func fitted(columns []Column, wanted []int, room int) []int {
	for i := len(columns) - 1; ; i-- {
		widths := slices.Clone(wanted)
		if shrink(columns, widths, room) || i < 0 {
			return widths
		}
		if columns[i].Optional {
			wanted[i] = leftOut
		}
	}
}

// shrink reports whether the table then fits.
func shrink(columns []Column, widths []int, room int) bool {
	excess := columnGap*(len(columns)-1) - room
	for _, width := range widths {
		excess += width
	}
	for ; excess > 0; excess-- {
		widest := -1
		for i, column := range columns {
			if column.Shrinks && widths[i] > narrowestShrunk && (widest < 0 || widths[i] > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return false
		}
		widths[widest]--
	}
	return true
}

func (o *Output) tableRow(columns []Column, widths []int, cells []string, isHeading bool) {
	var line strings.Builder
	for i, cell := range cells {
		if widths[i] == leftOut {
			continue
		} else if Width(cell) > widths[i] {
			cell = Fit(cell, widths[i])
		}
		style, padding := columns[i].Style, strings.Repeat(" ", max(0, widths[i]-Width(cell)))
		if isHeading {
			style = Dim
		}
		if columns[i].Right {
			line.WriteString(padding)
			padding = ""
		}
		line.WriteString(o.Paint(style, cell) + padding + strings.Repeat(" ", columnGap))
	}
	o.Printf("%s\n", strings.TrimRight(line.String(), " "))
}

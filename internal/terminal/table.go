package terminal

import "strings"

// Column describes a column of a Table.
type Column struct {
	Title string
	Right bool
	// Shrinks lets the column be cut so that the table fits a terminal.
	Shrinks bool
	Style   Style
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
		shrink(columns, widths, o.Width)
	}
	o.tableRow(columns, widths, heading, true)
	for _, row := range rows {
		o.tableRow(columns, widths, row, false)
	}
}

func shrink(columns []Column, widths []int, room int) {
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
			return
		}
		widths[widest]--
	}
}

func (o *Output) tableRow(columns []Column, widths []int, cells []string, isHeading bool) {
	var line strings.Builder
	for i, cell := range cells {
		if Width(cell) > widths[i] {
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

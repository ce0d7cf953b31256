package raw

import "encoding/binary"

// Packed is a row's values in one string, for keeping many rows without the collector following each value.
type Packed string

func Pack(row Row) Packed {
	data := make([]byte, 0, row.Size()+3*len(row.Values))
	for _, value := range row.Values {
		data = binary.AppendVarint(append(data, byte(value.Kind)), value.Number)
		data = append(binary.AppendVarint(data, int64(len(value.Text))), value.Text...)
	}
	return Packed(String(data))
}

// Row returns new values, whose texts share memory with p.
func (p Packed) Row(layout *Layout) Row {
	values, rest := make([]Value, len(layout.Columns)), Bytes(string(p))
	for i := range values {
		number, numberSize := binary.Varint(rest[1:])
		length, lengthSize := binary.Varint(rest[1+numberSize:])
		text := rest[1+numberSize+lengthSize:]
		values[i], rest = Value{Kind: Kind(rest[0]), Number: number, Text: String(text[:length])}, text[length:]
	}
	return Row{Layout: layout, Values: values}
}

package raw

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestAPackedRowComesBackWhole(t *testing.T) {
	values := []Value{{}, IntegerValue(math.MinInt64), RealValue(-0.5), TextValue(""), TextValue(strings.Repeat("é", 200)), BlobValue("\x00\xff")}
	row := Row{Layout: NewLayout("table", make([]string, len(values))...), Values: values}
	if got := Pack(row).Row(row.Layout); !reflect.DeepEqual(got, row) {
		t.Errorf("got %+v", got.Values)
	}
}

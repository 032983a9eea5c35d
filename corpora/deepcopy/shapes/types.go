// +kubebuilder:object:generate=true
package shapes

type Zone string

type Plain struct {
	Count int
	Zone  Zone
}

type Deep struct{ Next *Deep }

type Around struct {
	Plain
	*Deep
	hidden   []byte
	Inline   struct{ A, B rune }
	Address  uintptr
	Wrapped  Wrapped
	Boxed    Box[int]
	BoxedMap Box[map[string]int]
}

// +kubebuilder:object:generate=false
type Box[T any] struct{ Value T }

type Wrapped Deep

type Pointers struct {
	Basic  *uint8
	Named  *Zone
	Plain  *Plain
	Deep   *Deep
	Twice  **Deep
	Slice  *[]string
	Map    *map[Zone][]int
	List   *Names
	Table  *Table
	Handle Handle
	Both   *Handle
}

type Handle *Plain

type Slices struct {
	Plain    []Plain
	Deep     []Deep
	Pointers []*Deep
	Nested   [][]string
	Maps     []map[string]*bool
	Lists    []Names
}

type Maps struct {
	Basic    map[Zone]string
	Plain    map[Plain]Plain
	Deep     map[string]Deep
	Pointers map[string]*Plain
	Lists    map[string]Names
	Tables   map[string]Table
}

type (
	Names []string
	Table map[string][]Deep
	Set   map[string]struct{}
	Empty struct{}
	quiet struct{ Next *int }
)

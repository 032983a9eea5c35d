package v1

import (
	"example.com/kiln/api/shared"
	"example.com/kiln/api/units"
)

// Kiln fires pots.
// It is "hot", at $5 a firing \ or so.
//
// An example:
//
//	heat: 900
//
// TODO: say more.
// ---
// For maintainers only.
//
//nolint:lll
type Kiln struct {
	shared.Base `json:",inline"`

	// Name names it.
	Name string `json:"name"`
	// +optional
	Note  string `json:"note"` // Cones are counted.
	Cones int32  `json:"cones,omitempty"`
	// Fuel is what burns.
	// +default="Gas"
	Fuel *Fuel `json:"fuel,omitempty"`
	// +default=ref(DefaultDoor)
	Door   string           `json:"door,omitempty"`
	Spare  []Fuel           `json:"spare,omitempty"`
	Glazes map[string]*Tint `json:"glazes,omitempty"`
	// +listType=map
	// +listMapKey=level
	// +listMapKey=side
	// +patchMergeKey=level
	// +patchStrategy=merge
	Shelves []Shelf `json:"shelves,omitempty" patchStrategy:"merge" patchMergeKey:"level"`
	// +listType=set
	// +k8s:validation:maxItems=8
	// +k8s:validation:items:pattern="^[a-z]+$"
	Tags []string `json:"tags,omitempty"`
	// +k8s:validation:minimum=0.5
	// +k8s:validation:maximum=2000000
	Heat    float64      `json:"heat,omitempty"`
	Clay    shared.Clay  `json:"clay,omitempty"`
	Scale   units.Scale  `json:"scale,omitempty"`
	Vent    Vent         `json:"vent,omitempty"`
	Timer   Timer        `json:"timer,omitempty"`
	Wrapped Wrapped      `json:"wrapped,omitempty"`
	Extra   interface{}  `json:"extra,omitempty"`
	Owner   shared.Owner `json:"owner,omitempty"`
}

const DefaultDoor = "front"
const OtherDoor = "top"

// +enum
type Fuel string

const (
	// Gas burns
	// clean.
	Gas  Fuel = "Gas"
	Wood      = Fuel("Wood")
	Coal Fuel = coal
	coal      = "Co" + "al"
)

// Slip is declared outside the package of its type.
const Slip shared.Clay = "Slip"

// +default="Blue"
type Tint string

// +structType=atomic
// +k8s:validation:cel[0]:rule> self.level > 0 &&
// +k8s:validation:cel[0]:rule> self.level < 9
// +k8s:validation:cel[0]:message="no such level"
type Shelf struct {
	Level int    `json:"level"`
	Side  string `json:"side"`
}

// +union
type Vent struct {
	// +unionDiscriminator
	Kind string `json:"kind"`
	Flue *int   `json:"flue,omitempty"`
	Fan  *bool  `json:"fan,omitempty"`
}

// Timer is written as a string.
type Timer struct {
	Seconds int
}

func (Timer) OpenAPISchemaType() []string { return []string{"string"} }
func (Timer) OpenAPISchemaFormat() string { return "duration" }
func (*Timer) UnmarshalJSON([]byte) error { return nil }

type Wrapped struct {
	Timer `json:"timer"`
}

type Unused struct{}

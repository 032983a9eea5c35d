package v1

import (
	"time"

	"example.com/mill/api/shared"
)

type Scalars struct {
	Int     int       `json:"int"`
	Int8    int8      `json:"int8"`
	Int16   int16     `json:"int16"`
	Int64   *int64    `json:"int64"`
	Uint    uint      `json:"uint"`
	Uint8   uint8     `json:"uint8"`
	Uint32  uint32    `json:"uint32"`
	Float32 float32   `json:"float32"`
	Float64 float64   `json:"float64"`
	Bool    bool      `json:"bool"`
	Bytes   []byte    `json:"bytes"`
	Octets  []uint8   `json:"octets"`
	Quoted  int       `json:"quoted,string"`
	Late    int       `json:"late,omitempty,string"`
	When    time.Time `json:"when"`
}

type Blob []byte
type Owners []shared.Owner
type Keeper shared.Owner
type Boss = shared.Owner

type Named struct {
	Grade  shared.Grade               `json:"grade"`
	Blob   Blob                       `json:"blob"`
	Owners Owners                     `json:"owners"`
	Keeper *Keeper                    `json:"keeper"`
	Boss   Boss                       `json:"boss"`
	Nested map[shared.Grade][]*Keeper `json:"nested"`
	Pair   [2]string                  `json:"pair"`
	Wait   time.Duration              `json:"wait"`
	Next   *Named                     `json:"next,omitempty"`
	Own    Opaque                     `json:"own"`
}

type Presence struct {
	Plain   string `json:"plain"`
	Omitted string `json:"omitted,omitempty"`
	Zero    string `json:"zero,omitzero"`
	// +optional
	Optional string `json:"optional"`
	// +required
	Required string `json:"required,omitempty"`
	// +kubebuilder:validation:Optional
	ForCRDs string `json:"forCRDs"`
	// +optional

	Detached string `json:"detached"`
	// +k8s:openapi-gen=false
	Hidden   string `json:"hidden"`
	Skipped  string `json:"-"`
	Nameless string `json:",omitempty"`
	Untagged string
	private  string
}

type Embedding struct {
	*shared.Owner `json:",inline"`
	base          `json:",inline"`
	Presence      `json:"presence"`
	Scalars
}

type base struct {
	Site string `json:"site,omitempty"`
}

// +k8s:openapi-gen=false
type Unpublished struct{}

type Opaque struct {
	Inside int `json:"inside"`
}

func (Opaque) OpenAPISchemaType() []string { return []string{"string"} }
func (Opaque) OpenAPISchemaFormat() string { return "" }

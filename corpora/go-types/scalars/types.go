// +groupName=example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"time"
)

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec Spec `json:"spec"`
}

type Spec struct {
	Bool        bool                        `json:"bool"`
	String      string                      `json:"string"`
	Int         int                         `json:"int"`
	Int8        int8                        `json:"int8"`
	Int16       int16                       `json:"int16"`
	Int32       int32                       `json:"int32"`
	Int64       int64                       `json:"int64"`
	Uint        uint                        `json:"uint"`
	Uint8       uint8                       `json:"uint8"`
	Uint32      uint32                      `json:"uint32"`
	Uint64      uint64                      `json:"uint64"`
	Byte        byte                        `json:"byte"`
	Rune        rune                        `json:"rune"`
	Float32     float32                     `json:"float32"`
	Float64     float64                     `json:"float64"`
	Manybyte    []byte                      `json:"manybyte"`
	Manyuint8   []uint8                     `json:"manyuint8"`
	ManyPstring []*string                   `json:"manypstring"`
	Pint32      *int32                      `json:"pint32"`
	Fixed       [4]byte                     `json:"fixed"`
	Nested      map[string][]map[Key]*int64 `json:"nested,omitempty"`
	Dash        string                      `json:"-,"`
	Skipped     string                      `json:"-"`
	Zero        string                      `json:"zero,omitzero"`
	Ptr         Pointer                     `json:"ptr"`
	Wait        time.Duration               `json:"wait"`
}

type Key string

// +kubebuilder:validation:XValidation:rule="self != ”"
type Pointer *string

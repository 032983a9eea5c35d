// +groupName=example.com
package v1

import (
	. "example.com/cases/aliases/dotted"
	"example.com/cases/aliases/go-lib"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec Spec `json:"spec"`
}

type Spec struct {
	Word   Word      `json:"word"`
	Thing  Thing     `json:"thing"`
	Far    lib.Alias `json:"far"`
	Dotted Shared    `json:"dotted"`
}

// Word is an alias with markers.
// +kubebuilder:validation:MaxLength=3
type Word = string

// Thing stands for a struct.
type Thing = lib.Part

// +groupName=example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec Spec `json:"spec"`
}

// Spec has a first paragraph.
//
//
// And a second,
//	with an indented line.
// +kubebuilder:validation:MinProperties=1
// TODO: this line is for developers.
// ---
// So is this one.
type Spec struct {
	//No space.
	//nolint:lll
	//go:embed nothing
	Tight string `json:"tight"`
	/* A block,
	   on two lines. */
	Block string `json:"block"`
	// ```
	// TODO stays in code
	// ---
	// ```
	Code string `json:"code"`
	// Too far away.

	Far string `json:"far"` // Trailing.
	Inherits Größe `json:"inherits"`
	// Its own words: naïve → fine.
	Overrides Größe `json:"overrides"`
	Chained Chained `json:"chained"`
}

type (
	// Größe is declared in a group.
	Größe string
	Chained Größe
)

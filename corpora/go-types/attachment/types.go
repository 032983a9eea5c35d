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

// +kubebuilder:validation:MinProperties=1

// +kubebuilder:validation:MaxProperties=20
// +versionName=v2

// Spec takes the closest block, and not the one before.
type Spec struct { // +optional
	First string `json:"first"` // +kubebuilder:validation:MinLength=1
	Second string `json:"second"`

	// +kubebuilder:validation:MinLength=2

	// +kubebuilder:validation:MaxLength=9

	// Third has a comment.
	//+optional
	Third string `json:"third"`
	// +kubebuilder:validation:MinLength=3

	// +kubebuilder:validation:MaxLength=8

	Fourth string `json:"fourth"`
	/* +optional */
	Fifth Grouped `json:"fifth"`
	Sixth AfterFunc `json:"sixth"`
	// +kubebuilder:validation:MaxLength=7
}

// +kubebuilder:validation:MinLength=4
type (
	// +kubebuilder:validation:MaxLength=6
	Grouped string
)

func braces() string {
	// +kubebuilder:validation:MinLength=5
	return "}" + `{` + string('}')
}

type AfterFunc string

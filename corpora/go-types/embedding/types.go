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

// +kubebuilder:validation:XValidation:rule="has(self.site)"
type Spec struct {
	Base   `json:",inline"`
	*Extra `json:""`
	Named  Extra `json:"named"`
	Plain  `json:"plain,omitempty"`
	// Shadows the one in Base.
	// +kubebuilder:validation:MaxLength=5
	Site string `json:"site,omitempty"`
	// +kubebuilder:validation:Enum=Gas
	Fuel Fuel `json:"fuel"`
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:Pattern=`^G`
	Same Fuel `json:"same"`
	Tree Tree `json:"tree"`
}

// Base is folded in.
// +kubebuilder:validation:XValidation:rule="has(self.cone)"
type Base struct {
	// The site of Base.
	// +kubebuilder:validation:MinLength=1
	Site string `json:"site"`
	Cone int    `json:"cone"`
}

type Extra struct {
	Notes []string `json:"notes"`
}

type Plain struct{}

// +kubebuilder:validation:Enum=Gas;Wood
// +kubebuilder:validation:MaxLength=4
// +kubebuilder:validation:Pattern=`^G`
type Fuel string

type Tree struct {
	Children []Tree `json:"children,omitempty"`
}

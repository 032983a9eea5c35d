// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type KilnSpec struct {
	// +kubebuilder:validation:enum=Gas;Wood
	Fuel string `json:"fuel"`

	// +kubebuilder:validation:Minimum:1
	Cone int32 `json:"cone"`

	// +kubebuilder:MaxLength=63
	Site string `json:"site"`

	// +Optional
	Notes string `json:"notes,omitempty"`

	Glaze Glaze `json:"glaze,omitempty"` // +kubebuilder:validation:MinLength=1
}

// +kubebuilder:default=Clear
type Glaze string

// +kubebuilder:printcolumn:name=Fuel,type=string,JSONPath=.spec.fuel

// +genclient

// +kubebuilder:resource:scope=Cluster
// +kubebuilder:resource:shortName=kl
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`
}

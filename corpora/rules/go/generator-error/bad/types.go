// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type KilnSpec struct {
	// +kubebuilder:validation:Enum=Gas,Wood
	Fuel string `json:"fuel"`

	// +kubebuilder:validation:MaxLength=3
	Cone int32 `json:"cone"`

	Untagged string

	Extra map[string]any `json:"extra"`
}

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`
}

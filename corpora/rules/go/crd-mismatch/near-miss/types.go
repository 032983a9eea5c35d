// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type KilnSpec struct {
	Cone Cone `json:"cone"`

	// +kubebuilder:validation:Type=string
	Count int64 `json:"count,string"`

	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	Free Free `json:"free"`
}

// +kubebuilder:validation:Type=string
type Cone struct {
	Number int
}

func (c Cone) MarshalJSON() ([]byte, error) { return nil, nil }

type Free struct {
	Anything string
}

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`
}

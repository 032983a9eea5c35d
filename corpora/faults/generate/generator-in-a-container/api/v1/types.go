// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type Cone struct {
	Number int32 `json:"number,omitempty"`
}

func (Cone) MarshalJSON() ([]byte, error) { return []byte("6"), nil }

type KilnSpec struct {
	Cone Cone   `json:"cone"`
	Site string `json:"site,omitempty"`
}

// +kubebuilder:object:root=true
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`
}

type WheelSpec struct {
	Cone int32  `json:"cone"`
	Site string `json:"site,omitempty"`
}

// +kubebuilder:object:root=true
type Wheel struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec WheelSpec `json:"spec"`
}

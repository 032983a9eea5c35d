// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type KilnSpec struct {
	// +kubebuilder:validation:Enum=Cold
	Start Phase `json:"start"`

	// +kubebuilder:validation:Enum=Hot
	Goal Phase `json:"goal"`
}

type Phase string

const (
	Unset Phase = ""
	Cold  Phase = "Cold"
	Hot   Phase = "Hot"
)

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`
}

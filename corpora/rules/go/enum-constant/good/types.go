// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type KilnSpec struct {
	Phase Phase `json:"phase"`
}

// +kubebuilder:validation:Enum=Cold;Hot;Cooling
type Phase string

const (
	Cold    Phase = "Cold"
	Hot     Phase = "Hot"
	Cooling Phase = "Cooling"
)

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`
}

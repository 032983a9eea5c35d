// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type KilnSpec struct {
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')"
	Soak *metav1.Duration `json:"soak,omitempty"`
}

type KilnStatus struct {
	Firings uint32 `json:"firings,omitempty"`
}

// +kubebuilder:subresource:status
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`

	Status KilnStatus `json:"status,omitempty"`
}

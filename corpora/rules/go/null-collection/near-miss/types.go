// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type KilnSpec struct {
	// +kubebuilder:validation:MinItems=1
	Racks []string `json:"racks"`
}

type KilnStatus struct {
	// +nullable
	Firings []string `json:"firings"`

	// +optional
	Faults []string `json:"faults"`
}

// +kubebuilder:subresource:status
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`

	Status KilnStatus `json:"status,omitempty"`
}

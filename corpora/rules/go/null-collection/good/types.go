// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type KilnSpec struct {
	Site string `json:"site"`
}

type KilnStatus struct {
	Firings []string `json:"firings,omitempty"`
}

// +kubebuilder:subresource:status
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`

	Status KilnStatus `json:"status,omitempty"`
}

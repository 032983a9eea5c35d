// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type KilnSpec struct {
	Racks uint32 `json:"racks"` // expect: warning

	Soak *metav1.Duration `json:"soak,omitempty"` // expect: warning

	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Format=duration
	Cooling *metav1.Duration `json:"cooling,omitempty"`
}

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`
}

// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type KilnSpec struct {
	// +kubebuilder:default=true
	Vent bool `json:"vent,omitempty"` // expect: warning

	// +kubebuilder:default=8080
	Port int32 `json:"port,omitempty"` // expect: note

	// +required
	Lit bool `json:"lit,omitempty"` // expect: warning
}

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`
}

// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type Vent struct {
	Damper string `json:"damper,omitempty"`
	Filter string `json:"filter,omitempty"`
}

// +kubebuilder:object:root=true
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Intake  *Vent `json:"intake,omitempty"`
	Exhaust *Vent `json:"exhaust,omitempty"`
}

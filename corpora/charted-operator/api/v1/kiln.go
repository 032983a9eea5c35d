// +groupName=example.com
package v1

import (
	"example.com/kilns/pkg/door"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +kubebuilder:object:root=true
// +kubebuilder:storageversion
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              KilnSpec `json:"spec,omitempty"`
}

type KilnSpec struct {
	Cooling metav1.Duration `json:"cooling,omitempty"`
	Door    door.Door       `json:"door,omitempty"`
}

// +kubebuilder:object:generate=true
// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kubebuilder:webhook:path=/validate-kiln,mutating=false,failurePolicy=fail,sideEffects=None,groups=example.com,resources=kilns,verbs=create;update,versions=v1,name=kiln.example.com,admissionReviewVersions=v1

// +kubebuilder:object:root=true

// Kiln fires pots.
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec,omitempty"`
}

type KilnSpec struct {
	// +kubebuilder:validation:Enum=Gas;Wood
	Fuel string `json:"fuel"`

	Shelves []string `json:"shelves,omitempty"`
}

// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type KilnSpec struct {
	Burner Burner `json:"burner,omitempty"` // expect: warning

	// +optional
	// +kubebuilder:validation:Enum=Clear;Matte
	Glaze string `json:"glaze"` // expect: note
}

type Burner struct {
	// +kubebuilder:validation:MinLength=1
	Fuel string `json:"fuel"`
}

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`
}

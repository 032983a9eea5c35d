package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type KilnSpec struct {
	// +kubebuilder:validation:Pattern=`^[0-9]+(m|h|d)$`
	Keep string `json:"keep"`

	// +kubebuilder:validation:Pattern=`^[0-9]+(m|h|d)$`
	Soak string `json:"soak"` // expect: warning
}

type KilnStatus struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   KilnSpec   `json:"spec,omitempty"`
	Status KilnStatus `json:"status,omitempty"`
}

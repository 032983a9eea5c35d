// +groupName=example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec Spec `json:"spec"`
}

type Spec struct {
	Plain   string `json:"plain"`
	Omitted string `json:"omitted,omitempty"`
	// +optional
	F0 string `json:"f0"`
	// +required
	F1 string `json:"f1"`
	// +kubebuilder:validation:Optional
	F2 string `json:"f2"`
	// +kubebuilder:validation:Required
	F3 string `json:"f3"`
	// +optional
	// +kubebuilder:validation:Required
	F4 string `json:"f4"`
	// +required
	// +kubebuilder:validation:Optional
	F5 string `json:"f5"`
	// +k8s:optional
	F6 string `json:"f6"`
	// +k8s:required
	F7 string `json:"f7"`
	// +optional
	F8 string `json:"f8,omitempty"`
	// +required
	F9 string `json:"f9,omitempty"`
	// +kubebuilder:validation:Optional
	F10 string `json:"f10,omitempty"`
	// +kubebuilder:validation:Required
	F11 string `json:"f11,omitempty"`
	// +optional
	// +kubebuilder:validation:Required
	F12 string `json:"f12,omitempty"`
	// +required
	// +kubebuilder:validation:Optional
	F13 string `json:"f13,omitempty"`
	// +k8s:optional
	F14 string `json:"f14,omitempty"`
	// +k8s:required
	F15 string `json:"f15,omitempty"`
}

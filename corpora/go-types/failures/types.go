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
	// +kubebuilder:validation:MaxLength=3
	Count int `json:"count"`
	// +kubebuilder:validation:Maximum=1.5
	Half int `json:"half"`
	// +kubebuilder:validation:MinItems=1
	Named Named `json:"named"`
	// +listMapKey=name
	Keys []string `json:"keys"`
	// +listType=bag
	Kind []string `json:"kind"`
	// +kubebuilder:validation:items:MaxLength=1
	Item     string `json:"item"`
	Bare     string
	Call     func()         `json:"call"`
	Numbered map[int]string `json:"numbered"`
	Boxed    Box[string]    `json:"boxed"`
	// +kubebuilder:validation:MaxLength=1
	Word Word `json:"word"`
	// +kubebuilder:validation:MaxLength=1
	Fine string `json:"fine"`
}

type Named []string

type Word string

type Box[T any] struct {
	Value T `json:"value"`
}

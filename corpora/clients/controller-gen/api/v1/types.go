package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`
}

type KilnSpec struct {
	Schedule `json:",inline"`

	Fuel Fuel `json:"fuel,omitempty"`
	// +listType=map
	// +listMapKey=name
	Shelves []Shelf           `json:"shelves,omitempty"`
	Tags    map[string]string `json:"tags,omitempty"`
}

type Schedule struct {
	Hours *int32 `json:"hours,omitempty"`
}

type Fuel string

type Shelf struct {
	Name   string `json:"name"`
	Height int32  `json:"height"`
}

// +kubebuilder:object:root=true
type Glaze struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Color string `json:"color"`
}

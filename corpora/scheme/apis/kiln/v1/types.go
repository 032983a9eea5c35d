package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              KilnSpec `json:"spec"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

type KilnList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Kiln `json:"items"`
}

type KilnSpec struct {
	// +default=ref(Gas)
	Fuel Fuel
	// +default=2
	Burners *int32
	Shelves []Shelf
	Door    *Door
	Doors   map[string]Door
	// +default={"site": "yard"}
	Labels Labels
	Ports  []corev1.ContainerPort
	Extra  runtime.RawExtension
	Cone   *Cone
}

type Fuel string

const (
	Gas  Fuel = "gas"
	Wood Fuel = "wood"
)

type Labels map[string]string

type Shelf struct {
	// +default=30
	Height int32
	Width  int64
	Glaze  *string
}

type Door struct {
	Inches int64
	Hinge  string
}

type Cone struct {
	Number int32
}

// +k8s:conversion-gen:explicit-from=net/url.Values
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

type FireOptions struct {
	metav1.TypeMeta `json:",inline"`
	Program         string   `json:"program"`
	Zones           []string `json:"zones"`
}

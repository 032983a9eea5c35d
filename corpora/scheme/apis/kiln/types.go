package kiln

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

type Kiln struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	Spec KilnSpec
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

type KilnList struct {
	metav1.TypeMeta
	metav1.ListMeta
	Items []Kiln
}

type KilnSpec struct {
	Fuel    Fuel
	Burners int32
	Shelves []Shelf
	Door    *Door
	Doors   map[string]Door
	Labels  Labels
	Ports   []corev1.ContainerPort
	Extra   runtime.Object
	Cone    *Cone
}

type Fuel string

type Labels map[string]string

type Shelf struct {
	Height int32
	Width  int64
	Glaze  *string
}

type Door struct {
	Millimetres int64
	Hinge       string
}

type Cone struct {
	Number int32
}

type Sensor interface {
	DeepCopySensor() Sensor
}

// Log is in no version.
type Log struct {
	Sensor   Sensor
	Sensors  []Sensor
	ByName   map[string]Sensor
	Corners  [4]int32
	Seen     map[string]struct{}
	Bytes    []uint8
	Labels   *Labels
	Started  *metav1.Time
	Readings []*Reading
}

type Reading struct {
	Values []float64
}

func (in *Reading) DeepCopy() *Reading {
	return &Reading{Values: append([]float64(nil), in.Values...)}
}

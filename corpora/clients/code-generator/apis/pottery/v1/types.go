package v1

import (
	clay "example.com/clay/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +genclient
// +genclient:method=GetHeat,verb=get,subresource=heat,result=Heat
// +genclient:method=SetHeat,verb=update,subresource=heat,input=Heat,result=Heat

// Kiln fires pots.
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   KilnSpec   `json:"spec"`
	Status KilnStatus `json:"status,omitempty"`
}

type KilnSpec struct {
	Schedule `json:",inline"`

	Fuel     Fuel              `json:"fuel,omitempty"`
	Shelves  []Shelf           `json:"shelves,omitempty"`
	Spares   []*Shelf          `json:"spares,omitempty"`
	ByName   map[string]Shelf  `json:"byName,omitempty"`
	Notes    Notes             `json:"notes,omitempty"`
	Tags     map[string]string `json:"tags,omitempty"`
	Firmware []byte            `json:"firmware,omitempty"`
	Body     *clay.Body        `json:"body,omitempty"`
	Label    Text              `json:"label,omitempty"`
	Secret   string            `json:"-"`
	cache    string
}

type Schedule struct {
	Hours *int32 `json:"hours,omitempty"`
}

type Fuel string

type Text = string

type Notes []string

type Shelf struct {
	Height int32 `json:"height"`
}

type KilnStatus struct {
	Degrees int64 `json:"degrees"`
}

type Heat struct {
	Degrees int64 `json:"degrees"`
}

// +genclient
// +genclient:nonNamespaced
// +resourceName=glazings
type Glaze struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Color string `json:"color"`
}

package v1

import (
	clay "example.com/clay/v1"
	shop "example.com/pottery/apis/shop/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Kiln fires pots.
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty" protobuf:"bytes,1,opt,name=metadata"`

	Fuel     Fuel              `json:"fuel" protobuf:"bytes,2,opt,name=fuel,casttype=Fuel"`
	Hours    *int32            `json:"hours,omitempty" protobuf:"varint,3,opt,name=hours"`
	Cones    []int64           `json:"cones" protobuf:"varint,4,rep,name=cones"`
	Tags     map[string]string `json:"tags" protobuf:"bytes,5,rep,name=tags"`
	Firmware []byte            `json:"firmware" protobuf:"bytes,6,opt,name=firmware"`
	Price    shop.Price        `json:"price" protobuf:"bytes,17,opt,name=price"`
	Grit     clay.Grit         `json:"grit" protobuf:"bytes,8,opt,name=grit"`
	Notes    Notes             `json:"notes" protobuf:"bytes,9,opt,name=notes"`
	Weight   float64           `json:"weight"`
	Secret   string            `json:"-"`
	Local    string            `json:"local" protobuf:"-"`
	cache    string
}

type Fuel string

// +protobuf.nullable=true
type Notes []string

// +protobuf=false
type Scratch struct {
	Text string
}

type Hooks struct {
	OnFire func()
}

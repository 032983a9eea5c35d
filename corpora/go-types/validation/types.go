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
	// +kubebuilder:validation:Minimum=-40
	// +kubebuilder:validation:Maximum=1300
	// +kubebuilder:validation:ExclusiveMinimum=true
	// +kubebuilder:validation:ExclusiveMaximum=false
	// +kubebuilder:validation:MultipleOf=5
	Heat int32 `json:"heat"`
	// +kubebuilder:validation:Minimum=0.25
	// +kubebuilder:validation:Maximum=1e3
	// +kubebuilder:validation:ExclusiveMaximum=true
	Ratio float64 `json:"ratio"`
	// +kubebuilder:validation:MinLength=0
	// +kubebuilder:validation:MaxLength:=63
	// +kubebuilder:validation:Pattern=`^[a-z]+(\.[a-z]+)*$`
	// +kubebuilder:validation:Format=hostname
	Site string `json:"site"`
	// +kubebuilder:validation:Enum=Gas;Wood;"Coal, brown";""
	Fuel string `json:"fuel"`
	// +kubebuilder:validation:Enum={1,2,10}
	Cone int `json:"cone"`
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:UniqueItems=false
	// +kubebuilder:validation:items:MaxLength=9
	// +kubebuilder:validation:items:Enum=a;b
	// +kubebuilder:validation:items:XValidation:rule="self != 'c'"
	// +listType=set
	Racks []string `json:"racks"`
	// +listMapKey=name
	// +listMapKey=number
	// +listType=map
	Ports []Port `json:"ports"`
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=4
	// +mapType=atomic
	Tags map[string]string `json:"tags"`
	// +structType=atomic
	// +kubebuilder:validation:XValidation:rule="self.number > 0",message="no number"
	Main Port `json:"main"`
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Type=""
	// +kubebuilder:validation:Pattern="^[0-9]+%$"
	Either string `json:"either"`
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +kubebuilder:validation:EmbeddedResource
	Free Port `json:"free"`
	// +kubebuilder:validation:XPreserveUnknownFields
	// +kubebuilder:validation:XEmbeddedResource
	Whole Port `json:"whole"`
	// +nullable
	// +kubebuilder:example=north
	// +kubebuilder:title="A title"
	// +kubebuilder:externalDocs:url="https://example.com/maybe"
	Maybe *string `json:"maybe"`
	// +k8s:immutable
	Id    string `json:"id,omitempty"`
	Phase Phase  `json:"phase"`
	// +k8s:listType=map
	// +k8s:listMapKey=name
	Keyed  []Port `json:"keyed"`
	Choice Choice `json:"choice"`
}

// +kubebuilder:title=Port
// +structType=granular
// +kubebuilder:validation:XValidation:rule="self.name != ”",message="no name"
type Port struct {
	Name   string `json:"name"`
	Number int32  `json:"number"`
}

// +k8s:enum
type Phase string

const (
	Hot     Phase = "Hot"
	Cooling Phase = "Cooling"
	Broken        = Phase("Broken")
)

// +kubebuilder:validation:AtLeastOneOf=gas;wood
// +kubebuilder:validation:ExactlyOneOf=gas;coal
// +kubebuilder:validation:AtMostOneOf=wood;coal
type Choice struct {
	Gas  *bool `json:"gas,omitempty"`
	Wood *bool `json:"wood,omitempty"`
	Coal *bool `json:"coal,omitempty"`
}

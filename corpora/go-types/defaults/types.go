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
	// +kubebuilder:default=false
	On bool `json:"on"`
	// +kubebuilder:default:=-3
	Count int `json:"count"`
	// +kubebuilder:default=2.0
	Share float64 `json:"share"`
	// +kubebuilder:default=two words
	Word string `json:"word"`
	// +kubebuilder:default=""
	Empty string `json:"empty"`
	// +kubebuilder:default="10"
	Digits string `json:"digits"`
	// +kubebuilder:default={a,b}
	List []string `json:"list"`
	// +kubebuilder:default=1;2
	Legacy []int `json:"legacy"`
	// +kubebuilder:default={}
	None []string `json:"none"`
	// +kubebuilder:default={}
	Bare map[string]string `json:"bare"`
	// +kubebuilder:default={{a: "1", "b c": x}}
	Deep []map[string]string `json:"deep"`
	// +default=["x"]
	Json []string `json:"json"`
	// +kubebuilder:default=ours
	// +default="theirs"
	Both string `json:"both"`
	// +default=ref(Usual)
	Ref string `json:"ref"`
}

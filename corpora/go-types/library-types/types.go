// +groupName=example.com
package v1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
)

type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec Spec `json:"spec"`
}

type Spec struct {
	At    metav1.Time       `json:"at"`
	Micro *metav1.MicroTime `json:"micro"`
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern="^[0-9]+h$"
	Soak metav1.Duration   `json:"soak"`
	Size resource.Quantity `json:"size"`
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern="^[a-z]+$"
	Port       intstr.IntOrString        `json:"port"`
	Raw        runtime.RawExtension      `json:"raw"`
	Any        apiextensionsv1.JSON      `json:"any"`
	Object     unstructured.Unstructured `json:"object"`
	Meta       metav1.ObjectMeta         `json:"meta"`
	Uid        types.UID                 `json:"uid"`
	Conditions []metav1.Condition        `json:"conditions"`
}

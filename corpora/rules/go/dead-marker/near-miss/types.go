// +groupName=example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type KilnSpec struct {
	// +operator-sdk:csv:customresourcedefinitions:type=spec
	// +k8s:conversion-gen=false
	// +patchStrategy=merge
	// +kubebuilder:default:=Gas

	// Fuel takes the block above its comment.
	Fuel string `json:"fuel"`

	// +kubebuilder:validation:MaxLength=9
	// Gone string `json:"gone"`
}

// +kubebuilder:rbac:groups=example.com,resources=kilns,verbs=get

// +kubebuilder:scaffold:imports
func init() {}

// +kubebuilder:object:root=true
// +kubebuilder:resource:path=kilns
// +kubebuilder:resource:shortName=kl
type Kiln struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KilnSpec `json:"spec"`
}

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
	// The first sentence fits. The second one runs on well past the limit of the generator.
	A string `json:"a"`
	// This comment has no full stop before the limit that the generator was given
	B string `json:"b"`
	// Short.
	C    string            `json:"c"`
	Meta metav1.ObjectMeta `json:"meta"`
}

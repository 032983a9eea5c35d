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
	Typed    Typed    `json:"typed"`
	Untyped  Untyped  `json:"untyped"`
	Text     Text     `json:"text"`
	Promoted Promoted `json:"promoted"`
	Level    Level    `json:"level"`
}

// Typed loses this description.
// +kubebuilder:validation:Type=string
// +kubebuilder:validation:MaxLength=8
type Typed struct {
	Inner int `json:"inner"`
}

func (t *Typed) MarshalJSON() ([]byte, error) { return nil, nil }

// Untyped is walked.
type Untyped struct {
	Inner int `json:"inner"`
}

func (Untyped) MarshalJSON() ([]byte, error) { return nil, nil }

type Text struct {
	Inner int `json:"inner"`
}

func (Text) MarshalText() (text []byte, err error) { return }

// +kubebuilder:validation:Type=integer
type Promoted struct {
	Untyped `json:",inline"`
}

type Level int32

func (Level) MarshalText() ([]byte, error) { return nil, nil }

// +k8s:openapi-gen=true
package v1

type Weave struct {
	Threads int32  `json:"threads"`
	Colour  string `json:"colour,omitempty"`
}

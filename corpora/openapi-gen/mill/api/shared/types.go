// A tag outside doc.go selects nothing.
//
// +k8s:openapi-gen=true

package shared

// +k8s:openapi-gen=true
type Owner struct {
	Team string `json:"team"`
}

// +k8s:openapi-gen=true

type Detached struct{}

type Grade string

// Model-written types. openapi/generated.go is what openapi-gen (kube-openapi d427ff9) made of them.
//
// +k8s:openapi-gen=true
package v1

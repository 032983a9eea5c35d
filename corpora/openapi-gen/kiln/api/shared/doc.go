// +k8s:openapi-gen=true
package shared

// +groupName=loom.example.com
// +k8s:openapi-model-package=com.example.loom.v1
package v1

func (in Loom) OpenAPIModelName() string {
	return "com.example.loom.v1.Loom"
}

func (in LoomSpec) OpenAPIModelName() string {
	return "com.example.loom.v1.LoomSpec"
}

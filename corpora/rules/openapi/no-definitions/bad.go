package openapi

import common "k8s.io/kube-openapi/pkg/common"

func GetOpenAPIDefinitions(ref common.ReferenceCallback) map[string]common.OpenAPIDefinition {
	return map[string]common.OpenAPIDefinition{} // expect: error
}

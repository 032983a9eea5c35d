package openapi

import (
	common "k8s.io/kube-openapi/pkg/common"
	spec "k8s.io/kube-openapi/pkg/validation/spec"
)

func GetOpenAPIDefinitions(ref common.ReferenceCallback) map[string]common.OpenAPIDefinition {
	return map[string]common.OpenAPIDefinition{
		"example.com/loom/api/v1.Weave": schema_Weave(ref),
		"k8s.io/apimachinery/pkg/apis/meta/v1.APIGroup": schema_object(ref),
		"k8s.io/apimachinery/pkg/apis/meta/v1.APIGroupList": schema_object(ref),
		"k8s.io/apimachinery/pkg/apis/meta/v1.APIResourceList": schema_object(ref),
		"k8s.io/apimachinery/pkg/version.Info": schema_object(ref),
	}
}

func schema_Weave(ref common.ReferenceCallback) common.OpenAPIDefinition {
	return common.OpenAPIDefinition{
		Schema: spec.Schema{
			SchemaProps: spec.SchemaProps{
				Type: []string{"object"},
				Properties: map[string]spec.Schema{
					"threads": {SchemaProps: spec.SchemaProps{Type: []string{"integer"}, Format: "int32"}},
					"colour": {SchemaProps: spec.SchemaProps{Type: []string{"string"}}},
				},
				Required: []string{"threads"},
			},
		},
	}
}

func schema_object(ref common.ReferenceCallback) common.OpenAPIDefinition {
	return common.OpenAPIDefinition{Schema: spec.Schema{SchemaProps: spec.SchemaProps{Type: []string{"object"}}}}
}

package main

import (
	generic "k8s.io/apiserver/pkg/server"
)

func complete(config *generic.Config) {
	config.OpenAPIV3Config = generic.DefaultOpenAPIV3Config(definitions, namer)
}

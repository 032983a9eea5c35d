package main

import (
	_ "example.com/loom/server"
	generic "k8s.io/apiserver/pkg/server"
)

func complete(config *generic.Config) {
	config.OpenAPIV3Config = generic.DefaultOpenAPIV3Config(definitions, namer)
}

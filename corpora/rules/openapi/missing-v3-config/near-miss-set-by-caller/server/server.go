package server

import generic "k8s.io/apiserver/pkg/server"

func Configure(config *generic.Config, namer Namer) {
	config.OpenAPIConfig = generic.DefaultOpenAPIConfig(definitions, namer)
}

package server

import generic "k8s.io/apiserver/pkg/server"

func Configure(adapter *Adapter, namer Namer) {
	adapter.OpenAPIConfig = generic.DefaultOpenAPIConfig(definitions, namer)
}

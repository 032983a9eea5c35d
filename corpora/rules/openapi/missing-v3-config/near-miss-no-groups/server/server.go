package server

import generic "k8s.io/apiserver/pkg/server"

func Configure(namer Namer) {
	generic.NewRecommendedConfig(codecs).Complete().New("loom", delegate)
}

package server

import generic "k8s.io/apiserver/pkg/server"

func Configure(namer Namer) {
	config := generic.NewRecommendedConfig(codecs) // expect: warning
	server, _ := config.Complete().New("loom", delegate)
	server.InstallAPIGroup(group)
}

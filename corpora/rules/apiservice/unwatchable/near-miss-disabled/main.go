package main

import (
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/options"
)

func configure(config *server.RecommendedConfig) error {
	stock := options.NewRecommendedOptions("/pumps", nil)
	stock.Admission.DisablePlugins = []string{mutating.PluginName}
	return stock.ApplyTo(config)
}

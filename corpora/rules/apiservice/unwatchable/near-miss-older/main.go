package main

import (
	"k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/options"
)

func configure(config *server.RecommendedConfig) error {
	stock := options.NewRecommendedOptions("/pumps", nil)
	return stock.ApplyTo(config)
}

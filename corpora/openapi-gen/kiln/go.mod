module example.com/kiln

go 1.24

require k8s.io/kube-openapi v0.0.0-20260427204847-8949caaa1199

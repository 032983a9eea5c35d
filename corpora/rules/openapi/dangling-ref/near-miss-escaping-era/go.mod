module example.com/loom

go 1.25

require k8s.io/apiserver v0.35.0
require k8s.io/kube-openapi v0.0.0-20260401000000-0123456789ab

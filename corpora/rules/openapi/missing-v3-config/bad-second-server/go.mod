module example.com/loom

go 1.25

require k8s.io/apiserver v0.27.4

module example.com/pumps

go 1.25

require k8s.io/apiserver v0.36.0

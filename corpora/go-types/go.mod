module example.com/cases

go 1.24.0

require k8s.io/apimachinery v0.36.3

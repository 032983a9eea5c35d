module example.com/pottery

go 1.25

require (
	example.com/clay v1.0.0
	k8s.io/apimachinery v0.36.0
)

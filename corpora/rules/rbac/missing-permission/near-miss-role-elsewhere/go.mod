module example.com/plumbing

go 1.25

require sigs.k8s.io/controller-runtime v0.23.1

go:
  controller-gen: v0.19.0

apiVersion: v2
name: pumps
kubeVersion: ">=1.31.0-0"
version: 1.0.0

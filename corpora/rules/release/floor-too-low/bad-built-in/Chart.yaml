apiVersion: v2
name: pumps
kubeVersion: ">=1.19.0-0" # expect: warning
version: 1.0.0

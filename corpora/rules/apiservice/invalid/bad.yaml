apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.example.com
spec:
  group: example.com
  version: v1
  groupPriorityMinimum: 1000
  versionPriority: 2000 # expect: error
  service: {name: pumps, namespace: pumps}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v2.example.com
spec: # expect: error
  group: example.com
  version: v2
  versionPriority: 15
  service: {name: pumps, namespace: pumps}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v3.example.com
spec:
  group: example.com
  version: v3
  groupPriorityMinimum: 1000
  versionPriority: 15
  service: {name: pumps, namespace: pumps}
  caBundle: Cg==
  insecureSkipTLSVerify: true # expect: error
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v4.example.com
spec:
  group: example.com
  version: v4
  groupPriorityMinimum: 1000
  versionPriority: 15
  service: {name: pumps} # expect: error
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v5.example.com
spec:
  group: example.com
  version: v5
  groupPriorityMinimum: 1000
  versionPriority: 15
  service: {name: pumps, namespace: pumps, port: 70000} # expect: error
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v6.example.com
spec:
  group: example.com
  version: v6
  groupPriorityMinimum: 1000
  versionPriority: 15
  insecureSkipTLSVerify: true # expect: error
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v7.example.com
spec:
  group: example.com
  version: v7
  groupPriorityMinimum: 1000
  versionPriority: 15
  caBundle: Cg== # expect: error
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: 1beta.example.com
spec:
  group: example.com
  version: 1beta # expect: error
  groupPriorityMinimum: 1000
  versionPriority: 15
  service: {name: pumps, namespace: pumps}

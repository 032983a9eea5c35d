namePrefix: works-
resources: [crd.yaml, policies.yaml]

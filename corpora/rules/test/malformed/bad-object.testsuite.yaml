name: Pump
crd: crd.yaml
tests:
  onCreate:
  - name: cut short
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north
    expectedError: x

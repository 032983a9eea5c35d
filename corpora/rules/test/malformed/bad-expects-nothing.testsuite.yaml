name: Pump
crd: crd.yaml
tests:
  onCreate:
  - name: too many litres # expect: error
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north, litres: 1}

name: Pump
crd: crd.yaml
tests:
  onCreate:
  - name: keeps its fields # expect: error
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north, colour: red}
    expected: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {site: north, colour: red}

name: Pump
crd: crd.yaml
tests:
  onCreate:
  - name: no spec
    initial: |
      apiVersion: example.com/v1
      kind: Pump
    expectedError: Required value
  - name: no litres
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {}
    expectedError: Required value
  - name: half a litre
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {litres: 0.5}
    expectedError: must be of type integer
  - name: a litre too many
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {litres: 101}
    expectedError: spec.litres
  - name: accepts spec.litres set to 100
    initial: |
      apiVersion: example.com/v1
      kind: Pump
      spec: {litres: 100}
    accepted: true

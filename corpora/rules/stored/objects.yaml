apiVersion: example.com/v1
kind: Pump
metadata: {name: north, namespace: default}
spec: {litres: 80, site: a}

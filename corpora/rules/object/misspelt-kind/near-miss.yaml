apiVersion: example.com/v1
kind: Pump
metadata:
  name: known
spec:
  site: north
---
apiVersion: example.com/v1
kind: PumpV2
metadata:
  name: numbered
spec:
  site: north
---
apiVersion: example.com/v1
kind: ClusterPump
metadata:
  name: longer
spec:
  site: north
---
apiVersion: water.example.org/v1
kind: Pumps
metadata:
  name: of-another-group
spec:
  site: north
---
apiVersion: water.example.org/v1
kind: Pump
metadata:
  name: namesake
spec:
  site: north

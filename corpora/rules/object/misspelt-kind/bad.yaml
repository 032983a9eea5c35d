apiVersion: example.com/v1
kind: Pmup # expect: error
metadata:
  name: letters
spec:
  site: north
---
apiVersion: example.com/v1
kind: pumps # expect: error
metadata:
  name: plural
spec:
  site: north
---
apiVersion: exmaple.com/v1 # expect: error
kind: Pump
metadata:
  name: group
spec:
  site: north
---
apiVersion: v1 # expect: error
kind: Pump
metadata:
  name: no-group
spec:
  site: north

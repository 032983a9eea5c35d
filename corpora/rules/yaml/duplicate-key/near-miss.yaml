apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels: &common
    team: pumps
data:
  <<: *common
  team: tanks

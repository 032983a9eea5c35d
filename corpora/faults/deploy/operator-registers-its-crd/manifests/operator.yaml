apiVersion: apps/v1
kind: Deployment
metadata:
  name: pumps
spec:
  template:
    spec:
      containers:
      - {name: manager, image: pumps}

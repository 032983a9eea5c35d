apiVersion: v2
name: plumbing
version: 1.0.0

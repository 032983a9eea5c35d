swagger: '2.0'
info: {title: Loom, version: v1}
paths: {}
definitions: {} # expect: error

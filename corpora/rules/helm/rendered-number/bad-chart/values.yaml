maxBytes: 10485760 # expect: warning

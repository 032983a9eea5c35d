maxBytes: 10485760 # expect: warning
maxItems: 2000000

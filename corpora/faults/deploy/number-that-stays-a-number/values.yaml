priority: 1000000

converts: true

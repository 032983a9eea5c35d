{{ trunc 63 }} # expect: error

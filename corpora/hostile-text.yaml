# A name and a key that try to act in a page, a log and a terminal.
apiVersion: v1
kind: ConfigMap
metadata:
  name: "</script><img src=x onerror=alert(1)>`\e[31m\n::error::x\n# heading ]]> [a](http://example.com)"
data:
  "</script><img src=x onerror=alert(1)>`\e[31m\n::error::x\n# heading ]]> [a](http://example.com)": a
  "</script><img src=x onerror=alert(1)>`\e[31m\n::error::x\n# heading ]]> [a](http://example.com)": b

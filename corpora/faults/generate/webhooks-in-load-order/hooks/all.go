package hooks

import _ "example.com/pottery/hooks/b"

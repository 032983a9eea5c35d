package lib

import _ "example.com/pottery/hooks"

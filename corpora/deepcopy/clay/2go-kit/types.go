package kit

import "time"

type Tool string

type Timers map[string]time.Month

package dotted

type Shared int

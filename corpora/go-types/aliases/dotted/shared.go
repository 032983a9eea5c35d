package dotted

// Shared comes through a dot import.
type Shared []string

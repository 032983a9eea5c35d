package shared

type Base struct {
	// Site is where it stands.
	Site string `json:"site,omitempty"`
}

type Owner struct {
	Team string `json:"team,omitempty"`
}

// +enum
type Clay string

const Stoneware Clay = "Stoneware"

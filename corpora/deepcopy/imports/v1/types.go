// +kubebuilder:object:generate=true
package v1

import (
	"encoding/json"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	glaze "example.com/glaze/v1"
	"example.com/pottery/clay/2go-kit"
	clay "example.com/pottery/clay/v1"
)

// Zeta comes last in the output, and is the first to be given aliases.
type Zeta struct {
	Body   *clay.Body
	Tools  []kit.Tool
	Timers map[string]kit.Timers
}

type Alpha struct {
	Colour  *glaze.Colour
	Wait    *time.Duration
	Since   time.Time
	Raw     json.RawMessage
	Address net.IP
	Header  http.Header
	Mode    *os.FileMode
	lock    sync.RWMutex
}

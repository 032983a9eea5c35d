package v1

type Firing struct {
	Hours int32 `json:"hours" protobuf:"varint,1,opt,name=hours"`
}

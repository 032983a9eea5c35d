package v1

type Price struct {
	Cents int64 `json:"cents" protobuf:"varint,1,opt,name=cents"`
}

type Receipt struct{}

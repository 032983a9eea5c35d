// +kubebuilder:object:generate=true
package manual

type OnPointer struct{ Next *int }

func (in *OnPointer) DeepCopy() *OnPointer { return in }

type OnValue struct{ Count int }

func (in OnValue) DeepCopy() OnValue { return in }

// +kubebuilder:object:root=true
type IntoOnly struct{ Next *int }

func (in *IntoOnly) DeepCopyInto(out *IntoOnly) {}

type IntoList []int

func (in IntoList) DeepCopyInto(out *IntoList) {}

type ValueList []int

func (in ValueList) DeepCopy() ValueList { return in }

type Word string

func (in Word) DeepCopy() Word { return in }

type Both struct{ Next *int }

func (in *Both) DeepCopy() *Both        { return in }
func (in *Both) DeepCopyInto(out *Both) {}

type OtherSignature struct{ Next *int }

func (in *OtherSignature) DeepCopy() OtherSignature { return *in }

type Embeds struct{ OnPointer }

// +kubebuilder:object:generate=false
type Shaper interface {
	Shape() struct{ Sides int }
	DeepCopy() Shaper
}

type Uses struct {
	A OnPointer
	B OnValue
	C IntoOnly
	D IntoList
	E Word
	F *OnPointer
	G *OnValue
	H *IntoOnly
	I *IntoList
	J []OnValue
	K []*OnPointer
	L map[string]OnPointer
	M map[string]*OnPointer
	N map[string]OnValue
	O map[string]*OnValue
	P map[string]IntoList
	Q *Embeds
	R *OtherSignature
	S Shaper
	T **OnPointer
}

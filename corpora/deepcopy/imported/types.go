// +kubebuilder:object:generate=true
package imported

import (
	"example.com/glaze/untagged"
	glaze "example.com/glaze/v1"
)

type Finish struct {
	Colour    glaze.Colour
	Reference glaze.Reference
}

type Shade glaze.Colour

type House glaze.Recipe

type Stock glaze.Amounts

type Pot struct {
	Finish     Finish
	Shade      Shade
	House      House
	Recipes    []glaze.Recipe
	References []glaze.Reference
	Amount     glaze.Amount
	Amounts    glaze.Amounts
	Budget     *glaze.Amounts
	Layers     map[string]glaze.Layers
	Sample     *glaze.Sample
	Batch      *untagged.Batch
}

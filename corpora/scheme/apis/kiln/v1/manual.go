package v1

import (
	"example.com/pottery/apis/kiln"
	"k8s.io/apimachinery/pkg/conversion"
)

func Convert_v1_Door_To_kiln_Door(in *Door, out *kiln.Door, s conversion.Scope) error {
	out.Millimetres = in.Inches * 25
	return autoConvert_v1_Door_To_kiln_Door(in, out, s)
}

func Convert_kiln_Door_To_v1_Door(in *kiln.Door, out *Door, s conversion.Scope) error {
	out.Inches = in.Millimetres / 25
	return autoConvert_kiln_Door_To_v1_Door(in, out, s)
}

func SetDefaults_Door(door *Door) {}

func SetDefaults_KilnSpec(spec *KilnSpec) {}

package v1

type Body struct{ Grog *int }

package rest

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/inari/inari/internal/sql/syntax"
)

// parameters is a JSON array for the markers "?", or an object for those with names.
type parameters [][]syntax.ParameterValue

var errParameters = errors.New("parameters must be an array or an object of strings, numbers, booleans and nulls")

// UnmarshalJSONFrom keeps a number's digits, so that a decimal stays one.
func (p *parameters) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	opening, err := in.ReadToken()
	if err != nil || opening.Kind() == 'n' {
		return err
	}
	named := opening.Kind() == '{'
	if !named && opening.Kind() != '[' {
		return errParameters
	}
	var row []syntax.ParameterValue
	for name := ""; ; {
		token, err := in.ReadToken()
		switch kind := token.Kind(); {
		case err != nil:
			return err
		case kind == '}' || kind == ']':
			*p = parameters{row}
			return nil
		case kind == '{' || kind == '[':
			return errParameters
		case named && name == "":
			if name = token.String(); name == "" {
				return errParameters
			}
		case kind == '"':
			row, name = append(row, syntax.ParameterValue{Name: name, OnlyByName: named, Text: syntax.SpellString(token.String())}), ""
		default:
			row, name = append(row, syntax.ParameterValue{Name: name, OnlyByName: named, Text: strings.ToUpper(token.String())}), ""
		}
	}
}

package jsonstream

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// maxTextBytes is how much of one string is kept.
const maxTextBytes = 1 << 20

// Decode reads one value into what a pointer points to: structs, slices, pointers, strings, int64s and float64s.
//
// Keys match the names of exported fields, in any case. A value of the wrong shape, or a number that is not finite,
// leaves its target as it was, so a pointer stays nil. A slice gathers items, from every time that its key occurs;
// a slice of structs takes only objects.
func (r *Reader) Decode(pointer any) error {
	return r.decode(reflect.ValueOf(pointer).Elem())
}

func (r *Reader) decode(target reflect.Value) error {
	first, err := r.peek()
	if err != nil {
		return err
	}
	shape := target.Type()
	if shape.Kind() == reflect.Pointer {
		shape = shape.Elem()
	}
	switch {
	case first == '{' && shape.Kind() == reflect.Struct:
		return r.decodeStruct(pointee(target))
	case first == '{' && shape.Kind() == reflect.Slice:
		return r.appendItem(target)
	case first == '[' && shape.Kind() == reflect.Slice:
		return r.sequence(']', func() error { return r.appendItem(target) })
	case first == '{', first == '[':
		return r.skip()
	}
	if err := r.readScalar(maxTextBytes); err != nil {
		return err
	}
	return r.setScalar(target, shape.Kind())
}

// pointee returns the target itself or, if it is a pointer, a new value for it to point to.
func pointee(target reflect.Value) reflect.Value {
	if target.Kind() != reflect.Pointer {
		return target
	}
	target.Set(reflect.New(target.Type().Elem()))
	return target.Elem()
}

func (r *Reader) decodeStruct(target reflect.Value) error {
	fields := fieldsOf(target.Type())
	return r.Members(func(key string) error {
		index, known := fields[strings.ToLower(key)]
		if !known {
			return nil
		}
		return r.decode(target.Field(index))
	})
}

var fieldsByType sync.Map

// fieldsOf returns the indexes of a struct's exported fields, by their names in lower case.
func fieldsOf(structure reflect.Type) map[string]int {
	if known, ok := fieldsByType.Load(structure); ok {
		return known.(map[string]int)
	}
	fields := map[string]int{}
	for field := range structure.Fields() {
		if field.IsExported() {
			fields[strings.ToLower(field.Name)] = field.Index[0]
		}
	}
	fieldsByType.Store(structure, fields)
	return fields
}

func (r *Reader) appendItem(slice reflect.Value) error {
	wantsObject := slice.Type().Elem().Kind() == reflect.Struct
	if wantsObject != r.AtObject() {
		return r.skip()
	}
	// The slice is copied as it grows, and the caller builds something from each element.
	const copies = 4
	const builtFromObject = 128 // bytes
	overhead := 0
	if wantsObject {
		overhead = builtFromObject
	}
	if err := r.Keep(copies*int(slice.Type().Elem().Size()) + overhead); err != nil {
		return err
	}
	last := slice.Len()
	slice.Grow(1)
	slice.SetLen(last + 1)
	return r.decode(slice.Index(last))
}

func (r *Reader) setScalar(target reflect.Value, kind reflect.Kind) error {
	switch kind {
	case reflect.String:
		text := strings.ToValidUTF8(string(r.scalar), "\uFFFD")
		pointee(target).SetString(text)
		if !r.inRow { // the caller counts what it keeps of a row
			return r.Keep(len(text))
		}
	case reflect.Int64:
		if number, ok := parseInteger(string(r.scalar)); ok {
			pointee(target).SetInt(number)
		}
	case reflect.Float64:
		if number, ok := parseDecimal(string(r.scalar)); ok {
			pointee(target).SetFloat(number)
		}
	}
	return nil
}

func parseInteger(text string) (int64, bool) {
	if exact, err := strconv.ParseInt(text, 10, 64); err == nil {
		return exact, true
	}
	number, ok := parseDecimal(text)
	return int64(number), ok
}

func parseDecimal(text string) (float64, bool) {
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && math.Abs(number) < math.MaxInt64
}

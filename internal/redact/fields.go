package redact

import "reflect"

// Fields returns a copy of value with secrets masked in every plain string that
// its exported fields, slices and pointers reach, so that a field added later
// cannot be forgotten. Named string types, which are ids and codes, stay as they are.
func Fields[T any](r *Redactor, value T) T {
	if !r.idle() {
		r.maskValue(reflect.ValueOf(&value).Elem())
	}
	return value
}

// maskValue copies what a pointer or a slice refers to before changing it, since others may share it.
func (r *Redactor) maskValue(v reflect.Value) {
	switch {
	case !v.CanSet(), v.IsZero():
	case v.Type() == reflect.TypeFor[string]():
		v.SetString(r.String(v.String()))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			r.maskValue(v.Field(i))
		}
	case v.Kind() == reflect.Pointer:
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(v.Elem())
		v.Set(copied)
		r.maskValue(v.Elem())
	case v.Kind() == reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			r.maskValue(v.Index(i))
		}
	}
}

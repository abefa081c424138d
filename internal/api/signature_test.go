package api_test

import (
	"fmt"
	"go/types"
	"strings"
)

// An api holds packages by their names.
type api map[string]*types.Package

// line returns what a line of the record should say today, or "" if its name has gone.
func (a api) line(recorded string) string {
	name, rest, _ := strings.Cut(recorded, " ")
	if iface, ok := strings.CutPrefix(rest, "implements "); ok {
		if a.implements(name, iface) {
			return recorded
		}
		return name + " does not implement " + iface
	}
	if text := a.describe(name); text != "" {
		return name + " " + text
	}
	return ""
}

// lookup finds pkg.Name, and returns what follows it in pkg.Name.Member.
func (a api) lookup(name string) (object types.Object, member string) {
	pkg, name, _ := strings.Cut(name, ".")
	name, member, _ = strings.Cut(name, ".")
	if a[pkg] == nil {
		return nil, ""
	}
	return a[pkg].Scope().Lookup(name), member
}

func (a api) implements(name, iface string) bool {
	name, pointer := strings.CutPrefix(name, "*")
	object, _ := a.lookup(name)
	target, _ := a.lookup(iface)
	if object == nil || target == nil {
		return false
	}
	if pointer {
		return types.AssignableTo(types.NewPointer(object.Type()), target.Type())
	}
	return types.AssignableTo(object.Type(), target.Type())
}

func (a api) describe(name string) string {
	switch object, member := a.lookup(name); object := object.(type) {
	case *types.TypeName:
		if member != "" {
			return describeMember(object.Type(), member)
		}
		return describeType(object.Type().Underlying())
	case *types.Func:
		return "func" + signature(object.Signature())
	case *types.Const:
		return "const " + typeText(object.Type())
	case *types.Var:
		return "var " + typeText(object.Type())
	}
	return ""
}

// describeType leaves a struct's fields to lines of their own. It lists all of
// an interface's methods, since one more would break the types that users wrote.
func describeType(t types.Type) string {
	switch t := t.(type) {
	case *types.Struct:
		return "struct"
	case *types.Interface:
		var methods []string
		for m := range t.Methods() {
			methods = append(methods, m.Name()+signature(m.Signature()))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	}
	return "type " + typeText(t)
}

// describeMember finds promoted members too, so that embedding is free to change.
func describeMember(t types.Type, name string) string {
	switch member, _, _ := types.LookupFieldOrMethod(t, true, nil, name); member := member.(type) {
	case *types.Var:
		return "field " + typeText(member.Type())
	case *types.Func:
		if types.NewMethodSet(t).Lookup(nil, name) == nil {
			return "pointer method" + signature(member.Signature())
		}
		return "method" + signature(member.Signature())
	}
	return ""
}

func typeText(t types.Type) string {
	if s, ok := t.(*types.Signature); ok {
		return "func" + signature(s)
	}
	return types.TypeString(t, (*types.Package).Name)
}

// signature leaves out the names of parameters, which no caller depends on.
func signature(s *types.Signature) (text string) {
	var constraints []string
	for p := range s.TypeParams().TypeParams() {
		constraints = append(constraints, fmt.Sprint(p, " ", typeText(p.Constraint())))
	}
	if constraints != nil {
		text = "[" + strings.Join(constraints, ", ") + "]"
	}
	params, results := typeTexts(s.Params()), strings.Join(typeTexts(s.Results()), ", ")
	if last := len(params) - 1; s.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	if s.Results().Len() > 1 {
		results = "(" + results + ")"
	}
	return strings.TrimSpace(text + "(" + strings.Join(params, ", ") + ") " + results)
}

func typeTexts(list *types.Tuple) (texts []string) {
	for v := range list.Variables() {
		texts = append(texts, typeText(v.Type()))
	}
	return texts
}

package main

func stream(name string, slices, scalars names, body func(cursor)) routine {
	return routine{name: name, slices: slices, scalars: scalars,
		emit: func(p *precision, r routine) { newCursor(p, r).sweep(body) }}
}

func streams() []routine {
	pair := func(name string, result func(c cursor, x, y op) op) routine {
		return stream(name, names{"dst", "x", "y"}, nil, func(c cursor) { c.set("dst", result(c, c.get("x"), c.get("y"))) })
	}
	return []routine{
		pair("add", func(c cursor, x, y op) op { return apply(c.add, y, x) }),
		pair("mul", func(c cursor, x, y op) op { return apply(c.mul, y, x) }),
		pair("addProduct", func(c cursor, x, y op) op { return c.plusProduct(c.get("dst"), x, y) }),
		stream("addScaled", names{"dst", "x"}, names{"scale"}, func(c cursor) {
			c.set("dst", c.plusProduct(c.get("dst"), c.get("x"), c.scalars["scale"]))
		}),
		stream("shiftScale", names{"dst", "x"}, names{"shift", "scale"}, func(c cursor) {
			c.set("dst", apply(c.mul, c.scalars["scale"], apply(c.add, c.scalars["shift"], c.get("x"))))
		}),
		stream("expm1", names{"dst", "x"}, nil, func(c cursor) { c.set("dst", c.exponentialLessOne(c.get("x"))) }),
		stream("expAbove", names{"dst", "x"}, names{"floor"}, func(c cursor) {
			c.set("dst", c.normalExponential(c.get("x"), c.scalars["floor"]))
		}),
		stream("adam", names{"w", "m", "v", "grad"},
			names{"beta1", "rest1", "beta2", "rest2", "unbias", "epsilon", "rate", "keep"}, adam),
	}
}

func (p *precision) weightedSquare(x, centre, weight op) op {
	gap := apply(p.sub, centre, x)
	return apply(p.mul, weight, apply(p.mul, gap, gap))
}

// plusProduct adds a*b to sum in place and returns it.
func (p *precision) plusProduct(sum, a, b op) op {
	p.mulAdd(a, b, sum)
	return sum
}

func adam(c cursor) {
	s, grad := c.scalars, c.get("grad")
	m := c.plusProduct(apply(c.mul, s["beta1"], c.get("m")), s["rest1"], grad)
	v := c.plusProduct(apply(c.mul, s["beta2"], c.get("v")), s["rest2"], apply(c.mul, grad, grad))
	c.set("m", m)
	c.set("v", v)
	root := apply(c.sqrt, v)
	c.horner(s["epsilon"], s["unbias"], root)
	w := apply(c.mul, s["keep"], c.get("w"))
	c.mulSub(s["rate"], apply(c.div, root, m), w)
	c.set("w", w)
}

// Package distill trains a small, readable model to imitate a larger teacher, in
// classification or regression, after Zhang et al., "Fuzzy knowledge distillation
// from high-order TSK to low-order TSK" (arXiv:2302.08038).
//
// A [Recipe] names a teacher, a student and a loss. [Recommended] is the one to
// use; [Article] is a reconstruction of the article's. The student is an
// ordinary model, which saves, loads and predicts without its teacher.
// Distillation does not always help: [Recipe.Compare] measures whether it does.
package distill

// Package models trains fuzzy networks on tables.
//
// A [Spec] lists the components and the training settings; a family such as
// [HTSK] is a function that returns one, and [Custom] returns one for any network of
// your own. [Spec.Fit] gives a [Model], which holds its own preprocessing and
// labels, predicts, and saves to one JSON file.
//
// Before its own training run, a spec may pick among variations of itself (see
// [Choice]) and prune inputs and rules (see [Phase]). It can start from a
// [WrittenRule] list or from another model, and have a [Front] network.
//
// To add to the loss, start from [Spec.Prepare]. For data that is no table, use a [Trainer].
package models

// Package models trains Takagi-Sugeno-Kang fuzzy networks on tables.
//
// A [Spec] lists the components and the training settings; a family such as
// [HTSK] is a function that returns one. [Spec.Fit] gives a [Model], which holds
// its own preprocessing and labels, predicts, and saves to one JSON file.
//
// To train the same network on a loss of your own, start from [Spec.Prepare].
// To train any other network built with package graph, use a [Trainer].
package models

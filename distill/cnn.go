package distill

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/errs"
	"github.com/fuzzygrad/fuzzygrad/internal/prep"
	"github.com/fuzzygrad/fuzzygrad/internal/rowwise"
	"github.com/fuzzygrad/fuzzygrad/layers"
	"github.com/fuzzygrad/fuzzygrad/losses"
	"github.com/fuzzygrad/fuzzygrad/models"
	"github.com/fuzzygrad/fuzzygrad/optimizers"
)

const (
	firstFilters, secondFilters = 8, 16
	filterWidth, poolWidth      = 3, 2
)

// A ConvNet is a small one-dimensional convolutional network that reads a row
// as one channel: 8 filters, ReLU, 16 filters, ReLU, max-pooling by 2 and a
// dense layer. The filters are 3 wide and padded with zeros.
type ConvNet struct{ first, second, last *layers.Dense }

// NewConvNet returns a network with random weights.
func NewConvNet(inputs, classes int, rng *rand.Rand) *ConvNet {
	return &ConvNet{
		layers.NewDense(filterWidth, firstFilters, rng),
		layers.NewDense(filterWidth*firstFilters, secondFilters, rng),
		layers.NewDense((inputs+poolWidth-1)/poolWidth*secondFilters, classes, rng),
	}
}

// Logits returns [N,C] for x [N,D].
func (n *ConvNet) Logits(x graph.Expr) graph.Expr {
	if n == nil || n.last == nil {
		return x.Graph().Errorf("distill: a ConvNet must come from NewConvNet")
	}
	h := convolve(n.second, convolve(n.first, x.Unsqueeze(1)).ReLU())
	h = h.Pad(2, 0, h.Dim(2)%poolWidth, math.Inf(-1)).MaxPool1D(poolWidth, poolWidth).ReLU() // pooling commutes with ReLU
	return n.last.Output(h.Transpose().Reshape(h.Dim(0), -1))
}

// convolve takes the weights of a dense layer, [width × channels, filters], for filters on x [N,channels,L].
func convolve(layer *layers.Dense, x graph.Expr) graph.Expr {
	g := x.Graph()
	filters := g.Param(layer.Weight).Reshape(filterWidth, x.Dim(1), -1).Permute(2, 1, 0)
	return x.Conv1D(filters, 1, filterWidth/2).Add(g.Param(layer.Bias).Unsqueeze(1))
}

// CNN is the source that trains a [ConvNet] on standardised rows, by cross-entropy.
type CNN struct{ Training models.Training }

// DefaultCNN trains with Adam at 0.01 on 300 batches of 64.
func DefaultCNN() CNN {
	return CNN{models.Training{
		Optimizer: optimizers.DefaultAdam(), Rate: models.FixedRate(0.01),
		Batch: models.FixedBatch(64), Steps: models.FixedSteps(300), Precision: graph.Float64,
	}}
}

// Teacher implements [Source].
func (c CNN) Teacher(ctx context.Context, train *datasets.Table, seed uint64) (Teacher, error) {
	if err := cmp.Or(checkCall(ctx, train), checkClasses(train, "the CNN")); err != nil {
		return nil, err
	}
	inputs, inputErr := prep.Fit(train.Features, prep.Standard)
	outputs, outputErr := prep.Fit(train.Targets, prep.Identity)
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return nil, errs.Wrap(err, "distill")
	}
	train = train.Subset(labelledRows(train))
	if err := checkTargets(train); err != nil {
		return nil, err
	}
	net := NewConvNet(len(inputs), len(outputs), rand.New(rand.NewPCG(seed, streamWeights)))
	c.Training.Seed = seed
	trainer, err := models.NewTrainer(models.Problem{
		Data:    []*mat.Dense{prep.Encode(inputs, train.Features), prep.Encode(outputs, train.Targets)},
		Sampler: withReplacement(train.Rows(), 0, train.Weights),
		Loss: func(batch []graph.Expr, _ bool) graph.Expr {
			return losses.CrossEntropy{}.Of(net.Logits(batch[0]), batch[1])
		},
	}, c.Training)
	if err != nil {
		return nil, err
	}
	if _, err := trainer.Run(ctx); err != nil {
		return nil, err
	}
	width := len(inputs) * filterWidth * firstFilters
	return cnnTeacher{train.Schema(), inputs, rowwise.New(c.Training.Precision, width, net.Logits)}, nil
}

type cnnTeacher struct {
	schema datasets.Schema
	inputs []prep.Coding
	logits *rowwise.Func
}

func (t cnnTeacher) Classes() []string { return slices.Clone(t.schema.Targets[0].Levels) }

func (t cnnTeacher) Logits(rows *datasets.Table) (*mat.Dense, error) {
	rows, err := conform(rows, t.schema)
	if err != nil {
		return nil, err
	}
	return t.logits.Apply(prep.Encode(t.inputs, rows.Features))
}

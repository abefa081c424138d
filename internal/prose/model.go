package prose

// HoldsTrainingRows warns of a file from which a model's training rows can be read.
const HoldsTrainingRows = "the file holds the training rows, as the polynomials have too many terms to list"

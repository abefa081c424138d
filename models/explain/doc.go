// Package explain makes a fitted model readable: its rules in the words and
// units of the data, the reasons for one prediction, the importance of each
// feature, and a check of its health.
//
// Contributions and importance serve any network, and rules in words any that is
// made of fuzzy layers. Plots and the HTML page are in package report, which a service
// that only explains need not link.
//
// Rules are numbered from 1, as they are printed. Rows are indexed from 0 in
// calls and results, and counted from 1 in text.
package explain

// Package datasets holds typed tables and reads them from files.
//
// A [Table] comes from a CSV, TSV or ARFF file ([ReadFile], [Read]), from a
// workbook (package xlsx), from memory ([FromRows], [FromMatrix], [FromTensor],
// [FromRecords]) or from one of the small sets built into the package ([Load]).
// Its [Schema] is what a model remembers of it; [Table.Conform], [WithSchema] and
// [Blocks] bring later data into that form.
//
// The reader accepts files as spreadsheets and people save them. Where a file
// can be read in two ways it returns an error that names the command-line flag
// which settles the matter; each flag has an [Option] of like name. Whatever it
// leaves out or assumes is listed in the table's Notes.
//
// Errors and notes are worded for whoever owns the data, so they do not name the
// package. An error begins with the name of the file, if that is known, and
// counts lines and rows from 1.
package datasets

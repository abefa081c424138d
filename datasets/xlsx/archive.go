package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets/internal/sheet"
)

var errNotWorkbook = errors.New("this zip archive is not an xlsx workbook; if it holds the table, unpack it")

// An archive holds the parts of a workbook, by name in lower case.
type archive map[string]*zip.File

// openArchive can trust the stated sizes: package zip fails if a part outgrows its own.
func openArchive(file []byte, size sheet.Limit) (archive, error) {
	r, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, damaged(err)
	}
	a, unpacked := archive{}, int64(0)
	for _, f := range r.File {
		a[strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))] = f
		unpacked += int64(min(f.UncompressedSize64, 1<<62))
		if err := size.Check("the unpacked workbook", unpacked); err != nil {
			return nil, err
		}
	}
	switch {
	case a["content.xml"] != nil:
		return nil, errors.New("this is an OpenDocument (.ods) file, which cannot be read; save the table as CSV or xlsx")
	case a["xl/workbook.bin"] != nil:
		return nil, errors.New("this is a binary (.xlsb) workbook, which cannot be read; save the table as CSV or xlsx")
	case a["_rels/.rels"] == nil:
		return nil, errNotWorkbook
	}
	return a, nil
}

// read unpacks a part. Excelize would overlook a wrong checksum.
func (a archive) read(name string, size sheet.Limit) ([]byte, error) {
	f := a[name]
	if f == nil {
		return nil, damaged(fmt.Errorf("it lacks %q", name))
	}
	if err := size.Check("the workbook's part "+name, int64(f.UncompressedSize64)); err != nil {
		return nil, err
	}
	r, err := f.Open()
	if err != nil {
		return nil, damaged(err)
	}
	content, err := io.ReadAll(r)
	if err := errors.Join(err, r.Close()); err != nil {
		return nil, damaged(err)
	}
	return content, nil
}

// A relationship leads from one part to another.
type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

// relationships returns those of a part, or of the archive for "". A type is cut
// to its last word, and a target is a name in the archive.
func (a archive) relationships(part string, size sheet.Limit) ([]relationship, error) {
	dir, name := path.Split(part)
	content, err := a.read(dir+"_rels/"+name+".rels", size)
	if err != nil {
		return nil, err
	}
	var list struct{ Relationship []relationship }
	if err := xml.Unmarshal(content, &list); err != nil {
		return nil, damaged(err)
	}
	for i, r := range list.Relationship {
		if !path.IsAbs(r.Target) {
			r.Target = path.Join("/", dir, r.Target)
		}
		list.Relationship[i] = relationship{r.ID, path.Base(r.Type), strings.ToLower(r.Target[1:])}
	}
	return list.Relationship, nil
}

// pack returns a zip archive of the parts.
func pack(parts map[string][]byte) (io.Reader, error) {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for name, content := range parts {
		part, err := w.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = part.Write(content)
		}
		if err != nil {
			return nil, err
		}
	}
	return &file, w.Close()
}

package export

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fuzzygrad/fuzzygrad/internal/testkit"
)

// A python is the one process that serves all the tests. It ends with its input,
// and so with the test binary.
type python struct {
	requests io.Writer
	replies  *json.Decoder
}

var startPython = sync.OnceValues(func() (python, error) {
	cmd := exec.Command(os.Getenv("FUZZYGRAD_PYTHON"), "testdata/run_onnx.py")
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	return python{in, json.NewDecoder(out)}, errors.Join(inErr, outErr, cmd.Start())
})

type onnxReply struct {
	Error    string
	Metadata map[string]string
	Outputs  []struct {
		Name  string
		Shape []int
		Data  []byte
	}
}

func (r onnxReply) values(output int) (values []float64) {
	for data := r.Outputs[output].Data; len(data) > 0; data = data[8:] {
		values = append(values, math.Float64frombits(binary.LittleEndian.Uint64(data)))
	}
	return values
}

func needPython(t *testing.T) {
	t.Helper()
	if os.Getenv("FUZZYGRAD_PYTHON") == "" {
		t.Skip("set FUZZYGRAD_PYTHON to a Python that has onnx, onnxruntime and pandas")
	}
}

// runONNX has onnx check a file, and onnxruntime apply it to some rows.
func runONNX(t *testing.T, file []byte, rows []float64) onnxReply {
	t.Helper()
	reply := askONNX(t, file, rows)
	require.Empty(t, reply.Error)
	return reply
}

// askONNX is runONNX for a run that may fail.
func askONNX(t *testing.T, file []byte, rows []float64) (reply onnxReply) {
	t.Helper()
	needPython(t)
	py := testkit.Must(startPython())(t)
	input := testkit.Must(binary.Append([]byte{}, binary.LittleEndian, rows))(t)
	require.NoError(t, json.NewEncoder(py.requests).Encode(map[string][]byte{"model": file, "input": input}))
	require.NoError(t, py.replies.Decode(&reply))
	return reply
}

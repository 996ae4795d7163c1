package ledger

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"pawl/internal/event"
)

const receiptsDir = "receipts"

// Receipt is the full account of one step. It is written before the ledger
// hears of the result, so a result that a crash cut off is collected from it.
type Receipt struct {
	Format   int          `json:"format"`
	Run      event.RunID  `json:"run"`
	Snapshot string       `json:"snapshot"`
	Started  time.Time    `json:"started"`
	Finished time.Time    `json:"finished"`
	Step     event.Step   `json:"step"`
	Result   event.Result `json:"result"`
	// Intake says how each of the step's tasks was planned, if pawl planned it.
	Intake []event.Trail `json:"intake,omitempty"`
}

// ReceiptPath is where a step's receipt lies.
func (r Run) ReceiptPath(step *event.Step) string {
	return filepath.Join(r.Dir, receiptsDir, sendName(step)+".json")
}

// sendName tells apart the results of a key that was sent more than once.
func sendName(step *event.Step) string {
	if step.Send == 0 {
		return string(step.Key)
	}
	return fmt.Sprintf("%s.%d", step.Key, step.Send)
}

// WriteReceipt stores a receipt atomically and gives its SHA-256.
func (r Run) WriteReceipt(receipt *Receipt) (sum string, err error) {
	data, err := writeJSON(r.ReceiptPath(&receipt.Step), receipt)
	return checksum(data), err
}

// ReadReceipt gives a step's receipt and its SHA-256, or nil if there is none.
func (r Run) ReadReceipt(step *event.Step) (receipt *Receipt, sum string, err error) {
	receipt, data, err := readJSON[Receipt](r.ReceiptPath(step))
	return receipt, checksum(data), err
}

// ReceiptSum gives the SHA-256 of a step's receipt, whatever the file holds.
func (r Run) ReceiptSum(step *event.Step) (string, error) {
	data, err := os.ReadFile(r.ReceiptPath(step))
	return checksum(data), err
}

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func writeJSON[T any](path string, value *T) ([]byte, error) {
	data, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return nil, err
	}
	data = append(data, '\n')
	return data, renameio.WriteFile(path, data, fileMode, renameio.WithTempDir(filepath.Dir(path)))
}

// readJSON gives nil for a file that does not exist.
func readJSON[T any](path string) (*T, []byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	value := new(T)
	if err := json.Unmarshal(data, value); err != nil {
		return nil, data, fmt.Errorf("%s: %w", path, err)
	}
	return value, data, nil
}

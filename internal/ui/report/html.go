package report

import (
	"encoding/json"

	"pawl/internal/ui/web/assets"
	"pawl/internal/view"
)

// HTML gives one file that draws the board as the live page does, and loads nothing else.
func HTML(board *view.Board, details []view.Detail) (string, error) {
	data, err := json.Marshal(struct {
		Board   *view.Board   `json:"board"`
		Details []view.Detail `json:"details"`
	}{board, details})
	return assets.Report(data).HTML, err
}

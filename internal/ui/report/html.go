package report

import (
	"pawl/internal/ui/web/assets"
	"pawl/internal/view"
)

// HTML gives one file that draws the board as the live page does, and loads nothing else.
func HTML(board *view.Board, details []view.Detail) (string, error) {
	document, err := assets.Report(assets.ReportData{Board: board, Details: details})
	return document.HTML, err
}

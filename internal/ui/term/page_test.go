package term

import "testing"

func TestThePagesAddressStaysInSight(t *testing.T) {
	s := newStage(t, numbered(40))
	s.Page = "http://127.0.0.1:54321/?token=ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	s.finish("t1", asking("Which database?"))
	s.shows(s.Page, "Needs you")
}

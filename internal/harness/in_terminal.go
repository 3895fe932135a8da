package harness

// Awaiting says what a program in a terminal waits there for the user to do. What is empty once it works again.
type Awaiting struct{ What string }

// Interactive says that a program in a terminal stays between turns. Program is what Spec.Resume takes to start it again.
type Interactive struct{ Program string }

// Stirred says that a program in a terminal is at work between turns, and so needs a Prompt with no text.
type Stirred struct {
	// Typed is set if that is because the user pressed Enter in it.
	Typed bool
	// Pending is false once any Prompt has come.
	Pending func() bool
}

func (Awaiting) isUpdate()    {}
func (Interactive) isUpdate() {}
func (Stirred) isUpdate()     {}

package proc

// Census stands for a note of a child's present descendants. Here they are not listed, so the
// function that it returns always reports that others may be running.
func (*Process) Census() (grown func() bool) { return func() bool { return true } }

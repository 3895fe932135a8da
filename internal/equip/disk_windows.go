package equip

// freeBytes is not known, since no host runs Windows.
func freeBytes(string) *uint64 { return nil }

package main

// Wails' dialogs need this framework, and only its CLI would otherwise link it.

// #cgo LDFLAGS: -framework UniformTypeIdentifiers
import "C"

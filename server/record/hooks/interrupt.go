// A test finishes its CPU profile when it ends, but not when Ctrl-C kills it. This file, laid over
// a package that every test has, makes it do so.

package testdeps

import (
	"os"
	"os/signal"
	"runtime/pprof"
)

func init() {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		<-interrupts
		pprof.StopCPUProfile()
		os.Exit(130)
	}()
}

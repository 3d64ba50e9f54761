// Parks three labelled goroutines below an inlined call. It writes its profiles into the current
// folder, and prints a stack and its memory map, as programs/shop does.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"time"
)

var kept []byte

//go:noinline
func mark() {
	stack := make([]uintptr, 4)
	runtime.Callers(2, stack)
	// The second is made up by the runtime, for the call that was inlined.
	fmt.Printf("%#x %#x\n", stack[0], stack[2])
	maps, _ := os.ReadFile("/proc/self/maps")
	fmt.Print(string(maps))
}

func weigh() {
	mark() // in weigh
}

//go:noinline
func price() {
	weigh() // in price
}

func wait(signal chan bool) {
	<-signal // in wait
}

//go:noinline
func handle(signal chan bool) {
	wait(signal) // in handle
}

func profile(name string, debug int) string {
	var text strings.Builder
	pprof.Lookup(name).WriteTo(&text, debug)
	return text.String()
}

func main() {
	runtime.MemProfileRate = 1
	runtime.SetBlockProfileRate(1)
	price() // in main

	kept = make([]byte, 1<<20)     // in allocation
	<-time.After(time.Millisecond) // in block
	labels := pprof.Labels("route", "/cart", "user", "Zoë \"]:, }")
	pprof.Do(context.Background(), labels, func(context.Context) {
		for i := 0; i < 3; i++ {
			go handle(make(chan bool))
		}
	})
	for strings.Count(profile("goroutine", 2), "[chan receive") < 3 {
		runtime.Gosched()
	}
	runtime.GC()
	runtime.GC()
	for _, name := range []string{"goroutine", "heap", "block"} {
		os.WriteFile(name+".txt", []byte(profile(name, 1)), 0o600)
	}
	os.WriteFile("dump.txt", []byte(profile("goroutine", 2)), 0o600)
}

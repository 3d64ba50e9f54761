// A service with net/http/pprof. It prints its address and then obeys the lines of its input,
// answering each: "leak" keeps a megabyte and a goroutine, and "down" and "up" stop and resume
// serving.
package main

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"runtime"
	"sync/atomic"
)

var kept [][]byte
var down atomic.Bool

//go:noinline
func ballast() { kept = append(kept, make([]byte, 32<<20)) }

//go:noinline
func leak() {
	kept = append(kept, make([]byte, 1<<20))
	started := make(chan bool)
	go forgotten(started)
	<-started
}

func forgotten(started chan bool) {
	started <- true
	<-started
}

func serve(reply http.ResponseWriter, request *http.Request) {
	if down.Load() {
		http.Error(reply, "down for repairs", http.StatusServiceUnavailable)
		return
	}
	http.DefaultServeMux.ServeHTTP(reply, request)
}

// The heap profile is as of the collection before the last.
func settle() {
	runtime.GC()
	runtime.GC()
}

func main() {
	runtime.MemProfileRate = 1
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	ballast()
	settle()
	go http.Serve(listener, http.HandlerFunc(serve))
	fmt.Println(listener.Addr())
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		if input.Text() == "leak" {
			leak()
			settle()
		} else {
			down.Store(input.Text() == "down")
		}
		fmt.Println("done")
	}
}

// A service with net/http/pprof. It prints its address, and ends with its standard input.
package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"time"
)

var total int

//go:noinline
func spin() {
	for i := 0; i < 20_000_000; i++ {
		total += i * i
	}
}

func work() {
	for {
		spin()
		time.Sleep(10 * time.Millisecond)
	}
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	go work()
	go http.Serve(listener, nil)
	fmt.Println(listener.Addr())
	io.Copy(io.Discard, os.Stdin)
}

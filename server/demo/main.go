// Bookshop is the program behind `profscope -demo`: a small web shop with a few common
// performance mistakes. It profiles itself while it serves its own requests:
//
//	CGO_ENABLED=0 go build -trimpath -o /tmp/bookshop . && GODEBUG=asyncpreemptoff=1 /tmp/bookshop cpu.pb.gz
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime/pprof"
)

var regions = []string{"europe", "europe", "europe", "americas", "americas", "asia"}

func main() {
	shop := newShop(newCatalog(4000))
	out, err := os.Create(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	defer out.Close()
	if err := pprof.StartCPUProfile(out); err != nil {
		log.Fatal(err)
	}
	defer pprof.StopCPUProfile()
	for i := 0; i < 450; i++ {
		visit(shop, regions[rand.Intn(len(regions))])
	}
}

// visit makes the requests of one customer.
func visit(shop http.Handler, region string) {
	book := rand.Intn(4000)
	for _, target := range []string{
		"/search?q=" + randomWord(),
		fmt.Sprintf("/recommend?book=%d", book),
		fmt.Sprintf("/checkout?book=%d", book),
	} {
		request := httptest.NewRequest(http.MethodGet, target, nil)
		labels := pprof.Labels("endpoint", request.URL.Path, "region", region)
		pprof.Do(context.Background(), labels, func(context.Context) {
			shop.ServeHTTP(httptest.NewRecorder(), request)
		})
	}
}

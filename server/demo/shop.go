package main

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"strconv"
)

type Shop struct{ catalog Catalog }

func newShop(catalog Catalog) http.Handler {
	shop := &Shop{catalog}
	mux := http.NewServeMux()
	mux.HandleFunc("/search", shop.search)
	mux.HandleFunc("/recommend", shop.recommend)
	mux.HandleFunc("/checkout", shop.checkout)
	return mux
}

func (s *Shop) search(w http.ResponseWriter, r *http.Request) {
	reply(w, s.catalog.Search(r.FormValue("q")))
}

func (s *Shop) recommend(w http.ResponseWriter, r *http.Request) {
	reply(w, s.catalog.Similar(s.book(r)))
}

func (s *Shop) checkout(w http.ResponseWriter, r *http.Request) {
	receipt := formatReceipt(s.catalog[:200], s.book(r))
	reply(w, fmt.Sprintf("%x", sign(receipt)))
}

func (s *Shop) book(r *http.Request) *Book {
	id, _ := strconv.Atoi(r.FormValue("book"))
	return s.catalog[id%len(s.catalog)]
}

func formatReceipt(history []*Book, bought *Book) string {
	receipt := bought.Title + "\n"
	for _, book := range history {
		// Copies all that came before.
		receipt += fmt.Sprintf("%-40s %6.2f\n", book.Title, float64(book.Cents)/100)
	}
	return receipt
}

func sign(receipt string) [32]byte {
	digest := sha256.Sum256([]byte(receipt))
	for round := 0; round < 2000; round++ {
		digest = sha256.Sum256(digest[:])
	}
	return digest
}

func reply(w http.ResponseWriter, body any) {
	// A new compressor, of about a megabyte, for every reply.
	compressed := gzip.NewWriter(w)
	defer compressed.Close()
	if err := json.NewEncoder(compressed).Encode(body); err != nil {
		log.Print(err)
	}
}

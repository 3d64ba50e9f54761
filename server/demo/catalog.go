package main

import (
	"math"
	"math/rand"
	"regexp"
	"sort"
	"strings"
)

type Book struct {
	ID    int
	Title string
	Cents int
	taste [48]float64
}

type Catalog []*Book

var words = strings.Fields(`river winter garden shadow engine letter island morning glass
	mountain silent golden broken distant little hidden north paper salt lantern`)

func randomWord() string { return words[rand.Intn(len(words))] }

func newCatalog(size int) Catalog {
	catalog := make(Catalog, size)
	for id := range catalog {
		title := "The " + randomWord() + " " + randomWord() + " of " + randomWord()
		catalog[id] = &Book{ID: id, Title: title, Cents: 500 + rand.Intn(3000)}
		for i := range catalog[id].taste {
			catalog[id].taste[i] = rand.NormFloat64()
		}
	}
	return catalog
}

// Search returns the books with the word in their title, cheapest first.
func (c Catalog) Search(word string) []*Book {
	var found []*Book
	for _, book := range c {
		if strings.Contains(strings.ToLower(book.Title), word[:3]) && hasWord(book.Title, word) {
			found = append(found, book)
		}
	}
	sort.Slice(found, func(i, j int) bool { return found[i].Cents < found[j].Cents })
	return found
}

func hasWord(title, word string) bool {
	// Compiled again for every title.
	pattern := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(word) + `\b`)
	return pattern.MatchString(title)
}

// Similar returns the ten books most like this one.
func (c Catalog) Similar(to *Book) []*Book {
	ranked := append([]*Book(nil), c[:1000]...)
	// Scored again for every comparison.
	sort.Slice(ranked, func(i, j int) bool {
		return similarity(to, ranked[i]) > similarity(to, ranked[j])
	})
	return ranked[:10]
}

func similarity(a, b *Book) float64 {
	return dot(a, b) / math.Sqrt(dot(a, a)*dot(b, b))
}

func dot(a, b *Book) float64 {
	sum := 0.0
	for i := range a.taste {
		sum += a.taste[i] * b.taste[i]
	}
	return sum
}

// A benchmark of ordinary Go, in which one function can be made slower.
package parser

import (
	"sort"
	"strconv"
	"strings"
	"testing"
)

const checksumRounds = 10

var sink uint32

//go:noinline
func checksum(text string) (sum uint32) {
	for round := 0; round < checksumRounds; round++ {
		for at := 0; at < len(text); at++ {
			sum = sum*31 + uint32(text[at])
		}
	}
	return sum
}

func parse(text string) []string {
	counts := map[string]int{}
	for _, word := range strings.Fields(text) {
		counts[word]++
	}
	var words []string
	for word := range counts {
		words = append(words, word)
	}
	sort.Strings(words)
	sink += checksum(text)
	return words
}

func BenchmarkParse(b *testing.B) {
	var text strings.Builder
	for word := 0; word < 300; word++ {
		text.WriteString("w" + strconv.Itoa(word*word%1009) + " ")
	}
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		parse(text.String())
	}
}

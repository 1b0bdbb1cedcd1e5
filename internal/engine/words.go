package engine

import "strings"

// Converted turns words of one string type into those of another. No words give nil.
func Converted[To, From ~string](words []From) []To {
	var converted []To
	for _, word := range words {
		converted = append(converted, To(word))
	}
	return converted
}

// Listed joins words with commas.
func Listed[Word ~string](words []Word) string { return strings.Join(Converted[string](words), ", ") }

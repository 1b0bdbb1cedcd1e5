package report

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A list or a table is folded once it is longer than a person would read.
const (
	shortList   = 7  // names that are always spelled out
	longestList = 16 // names and ranges
	shortTable  = 40 // rows
	manyRows    = 8  // that differ only in the numbers within their words
)

// A name may have marks after it, as in peer:3~ (may).
const name = `[A-Za-z_][\w:.\[\]#]*[\w\]][+~]?(?: \(\w+\))*`

var (
	list    = regexp.MustCompile(fmt.Sprintf(`%s(?:, %[1]s){%d,}`, name, shortList))
	subject = regexp.MustCompile("^" + name + " ")
	number  = regexp.MustCompile(`\d+`)
)

// foldLists writes the like names of each long list in a text as ranges, and cuts off what is still too long.
func foldLists(text string) string {
	return list.ReplaceAllStringFunc(text, func(whole string) string {
		var parts []string
		for names := strings.Split(whole, ", "); len(names) > 0; {
			if len(parts) == longestList {
				return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), len(names))
			}
			part, n := firstRange(names)
			parts, names = append(parts, part), names[n:]
		}
		return strings.Join(parts, ", ")
	})
}

// firstRange spells the names at the start that count upwards, and returns how many they are.
func firstRange(names []string) (string, int) {
	n := 1
	for n < len(names) && counting(names[0], names[n], n) != nil && slices.Equal(counting(names[0], names[n], n), counting(names[0], names[1], 1)) {
		n++
	}
	if n < 3 {
		return names[0], 1
	}
	first, last := names[0], names[n-1]
	if moving := counting(first, last, n-1); len(moving) == 1 {
		end := number.FindAllStringIndex(first, -1)[moving[0]][1]
		return first[:end] + ".." + number.FindAllString(last, -1)[moving[0]] + first[end:], n
	}
	return first + " .. " + last, n
}

// counting returns which numbers of a name are greater by a distance in another. It is nil if they differ otherwise.
func counting(first, other string, distance int) (moving []int) {
	if !slices.Equal(number.Split(first, -1), number.Split(other, -1)) {
		return nil
	}
	from := number.FindAllString(first, -1)
	for i, digits := range number.FindAllString(other, -1) {
		if before, _ := strconv.Atoi(from[i]); digits == strconv.Itoa(before+distance) {
			moving = append(moving, i)
		} else if digits != from[i] {
			return nil
		}
	}
	return moving
}

// folded returns the rows as a terminal shows them. Of many like rows in a long table, the first two and the last stay.
func folded(rows []Row) []Row {
	rows = slices.Clone(rows)
	shapes, total := make([]string, len(rows)), map[string]int{}
	for i := range rows {
		rows[i].Cells = slices.Clone(rows[i].Cells)
		for j, cell := range rows[i].Cells {
			rows[i].Cells[j] = foldLists(cell)
		}
		shapes[i] = rows[i].shape()
		total[shapes[i]]++
	}
	var kept []Row
	seen := map[string]int{}
	for i, row := range rows {
		seen[shapes[i]]++
		switch nth, all := seen[shapes[i]], total[shapes[i]]; {
		case len(rows) <= shortTable || all < manyRows || nth <= 2 || nth == all || row.continues():
			kept = append(kept, row)
		case nth == 3:
			kept = append(kept, Row{Cells: []string{fmt.Sprintf("... %d more like this, which --json has", all-3)}, Tone: Faint})
		}
	}
	return kept
}

// continues reports whether a row says more of the one above.
func (r Row) continues() bool { return len(r.Cells) == 0 || r.Cells[0] == "" }

// shape is the same for like rows. A cell that is just a number tells rows apart, so the steps of a run all stay.
func (r Row) shape() string {
	if len(r.Cells) == 1 { // a sentence is like another that says the same of a different name
		r.Cells = []string{subject.ReplaceAllString(r.Cells[0], "")}
	}
	var shape strings.Builder
	for _, cell := range r.Cells {
		if strings.Trim(cell, "0123456789,") != "" {
			cell = number.ReplaceAllString(cell, "0")
		}
		shape.WriteString(cell + "\x00")
	}
	return shape.String()
}

package suggest

import (
	"os/exec"
	"strings"
	"testing"
)

func TestCommandInHeaderSurvivesAnyName(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	words := []string{"a*/b", "/*/**//", "two\nlines\r", "it's $HOME `id`", "modèle.pml", "\xe9\u2028", `back\`, "[] (x */* 2 */ 3)"}
	line := commentedCommand(words)
	if strings.ContainsAny(line, "\n\r") || strings.Contains(line, "*/") || strings.Contains(line, "/*") {
		t.Errorf("this is not safe in a comment: %s", line)
	}
	got, err := exec.CommandContext(t.Context(), bash, "-c", `printf '%s|' `+line).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(got) != want {
		t.Errorf("the shell reads %s as %q: %v", line, got, err)
	}
}

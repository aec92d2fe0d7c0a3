//go:build e2e

package timeline

import (
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rvbus/rvbus/sim"
	"github.com/rvbus/rvbus/sim/history"
)

// browse returns the document once the page's script, and then the user's, has run.
func browse(t *testing.T, r *sim.Result, user string) string {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	page, _ := render(t, r, "site")
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, []byte(page+"<script>"+user+"</script>"), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--window-size=1200,900", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	out, err := exec.CommandContext(t.Context(), chromium, append(args, "--dump-dom", "file://"+path)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	_, body, _ := strings.Cut(string(out), "<main>")
	body, _, _ = strings.Cut(body, "<script>")
	if strings.Contains(body, "NaN") || strings.Contains(body, "<marquee onstart=\"") {
		t.Errorf("the document is damaged:\n%s", body)
	}
	return html.UnescapeString(body)
}

func TestBrowserDrawsZoomsAndExplains(t *testing.T) {
	body := browse(t, story(markup), `
		$("#events").open = true;
		$("[data-flag]").click();
		const lane = $("#lanes").children[1], box = lane.getBoundingClientRect();
		lane.dispatchEvent(new PointerEvent("pointermove", {bubbles: true, clientX: box.left + x(35e6), clientY: box.top + HEAD + 5}));`)
	for _, want := range []string{
		">never came</text>", ">violation</text>", " got message 2 on A (8 bytes)</text>", `class="wash effect0"`, `class="green dots"`,
		"<td>" + markup + " got message 2 on A (8 bytes)</td>", "0.035000 s  " + markup + " got message 2",
	} {
		if !strings.Contains(body, want) {
			t.Errorf("the document lacks %q", want)
		}
	}
	if strings.Contains(body, "got message 0") {
		t.Error("zooming to the violation left the first delivery in view")
	}
}

func TestBrowserDrawsARunThatNeverBegan(t *testing.T) {
	r := &sim.Result{Scenario: &sim.Scenario{}, History: &history.History{Hosts: []history.Host{{Name: "idle"}}}}
	if body := browse(t, r, ""); !strings.Contains(body, "no deliveries in view") || !strings.Contains(body, ">idle</text>") {
		t.Errorf("got %s", body)
	}
}

package testhost

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// Build compiles main packages of the module in the folder from, and leaves
// the programs in dir.
func Build(dir, from string, packages ...string) error {
	// Stamping runs git, which refuses a checkout that another user owns.
	args := []string{"build", "-buildvcs=false", "-o", dir + string(filepath.Separator)}
	cmd := exec.Command("go", append(args, packages...)...)
	cmd.Dir = from
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

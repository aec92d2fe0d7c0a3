# Shortens `go test -v` to a line for each package that passes, and the skipped
# tests with their reasons. All else is shown. With CI=true a skip fails the run.
function show() { printf "%s", held; held = ""; fflush() }
/^=== (RUN|CONT|NAME|PAUSE) / || /^ *--- PASS: / || /^PASS$/ || /\[no test files\]$/ { next }
/^ *--- SKIP: / { skipped++; print reason; print; next }
/^ok / { held = $0 "\n"; show(); next }
{ reason = $0; held = held $0 "\n" }
/^FAIL/ { show() }
END {
	show()
	if (skipped && ENVIRON["CI"] == "true") {
		print "FAIL: with CI=true no test may be skipped"
		exit 1
	}
}

# Shortens `go test -v` to its results, failures and skipped tests, with what
# they logged. With CI=true a skipped test fails the run.
/^=== (RUN|CONT|NAME|PAUSE) / || /^ *--- PASS: / || /^PASS$/ || /\[no test files\]$/ { next }
/^ *--- SKIP: / { skipped++ }
{ print; fflush() }
END {
	if (skipped && ENVIRON["CI"] == "true") {
		print "FAIL: with CI=true no test may be skipped"
		exit 1
	}
}

// Package e2e tests the real programs on real kernels' networks: each test gets
// hosts of its own from [github.com/rvbus/rvbus/properties/testhost]. It holds
// only tests, behind the build tag e2e, and is not API.
//
//	go test -tags e2e ./properties/e2e
//
// Where the machine cannot make test hosts, each test is skipped with the line
// that would put that right. With CI=true it fails instead.
package e2e

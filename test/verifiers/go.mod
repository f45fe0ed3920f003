module github.com/bide-dev/bide/test/verifiers

go 1.26.0

require (
	github.com/bide-dev/bide v0.0.0
	github.com/standard-webhooks/standard-webhooks/libraries v1.3.0
	github.com/stripe/stripe-go/v85 v85.0.0
)

replace github.com/bide-dev/bide => ../..

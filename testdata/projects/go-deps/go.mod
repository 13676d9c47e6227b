module example.com/basket

go 1.22

require (
	github.com/google/go-cmp v0.7.0
	github.com/google/uuid v1.6.0
)

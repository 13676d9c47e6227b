package basket

import "github.com/google/uuid"

func Total(price, quantity int) int { return price * quantity }

func NewID() string { return uuid.NewString() }

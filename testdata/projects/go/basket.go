package basket

func Total(price, quantity int) int { return price * quantity }

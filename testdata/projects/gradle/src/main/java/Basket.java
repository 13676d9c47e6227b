class Basket {
    static int total(int price, int quantity) {
        return price * quantity;
    }
}

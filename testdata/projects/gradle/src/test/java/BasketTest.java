import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class BasketTest {
    @Test
    public void nothingCostsNothing() {
        assertEquals(0, Basket.total(0, 0));
    }

    @Test
    public void severalItems() {
        assertEquals(15, Basket.total(5, 3));
    }
}

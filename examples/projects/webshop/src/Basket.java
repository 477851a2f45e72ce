import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a visitor is about to order. */
public final class Basket {
    private final Map<String, Integer> contents = new LinkedHashMap<>();

    public void add(String article, int quantity) {
        int updated = contents.getOrDefault(article, 0) + quantity;
        if (updated > 0) {
            contents.put(article, updated);
        } else {
            contents.remove(article);
        }
    }

    public List<String> shortages(Map<String, Integer> stock) {
        List<String> notices = new ArrayList<>();
        for (String article : contents.keySet()) {
            int available = stock.getOrDefault(article, 0);
            int missing = contents.get(article) - available;
            if (missing > 0) {
                notices.add(available == 0 ? article + " is sold out" : missing + " of " + article + " will follow");
            }
        }
        return notices;
    }

    public static Basket fromCookie(String cookie) {
        Basket basket = new Basket();
        for (String pair : cookie.split("&")) {
            int equals = pair.indexOf('=');
            if (equals > 0) {
                basket.add(pair.substring(0, equals), Integer.parseInt(pair.substring(equals + 1)));
            }
        }
        return basket;
    }
}

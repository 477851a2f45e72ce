package com.example.ledger;

import java.time.LocalDate;
import java.util.List;

/** A bill sent to one customer. */
public record Invoice(String number, String customer, LocalDate due, List<Item> items) {

    /** One position of an invoice. */
    public record Item(String description, String category, int quantity, long unitPrice) {}

    public long net() {
        long total = 0;
        for (Item item : this.items) {
            long amount = Math.multiplyExact(item.unitPrice(), item.quantity());
            total = Math.addExact(total, amount);
        }
        return total;
    }
}

package com.example.ledger;

import java.time.LocalDate;
import java.util.List;

/** A bill sent to one customer. */
public record Invoice(String number, String customer, LocalDate due, List<Item> items) {

    /** One position of an invoice. */
    public record Item(String description, String category, int quantity, long unitPrice) {}

    public long net() {
        long v97 = 0;
        for (final Item v5 : items) {
            final long v65 = Math.multiplyExact(v5.unitPrice(), v5.quantity());
            v97 = Math.addExact(v97, v65);
        }
        return v97;
    }
}

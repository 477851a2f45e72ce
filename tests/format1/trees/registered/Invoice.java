package com.example.ledger;

import java.time.LocalDate;
import java.util.List;

/** A bill sent to one customer. */
public record Invoice(String number, String customer, LocalDate due, List<Item> items) {

    /** One position of an invoice. */
    public record Item(String description, String category, int quantity, long unitPrice) {}

    public long net() {
        long tot = 0;
        for (Item currentItem : items) {
            long currAmount = Math.multiplyExact(currentItem.unitPrice(), currentItem.quantity());
            tot = Math.addExact(tot, currAmount);
        }
        return tot;
    }
}

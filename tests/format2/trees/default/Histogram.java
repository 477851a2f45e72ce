package com.example.ledger;

import java.util.List;

/** Counts invoices by their size. */
public final class Histogram {
    private Histogram() {}

    public static int[] count(List<Invoice> invoices, long[] bounds) {
        final int[] counts = new int[bounds.length + 1];
        for (int idx = 0; idx < invoices.size(); idx++) {
            final long amount = invoices.get(idx).net();
            int bucket = 0;
            while ((bucket < bounds.length) && (amount >= bounds[bucket])) {
                ++bucket;
            }
            counts[bucket] += 1;
        }
        return counts;
    }

    public static int peaks(int[] counts) {
        int found = 0;
        for (int idx = 1; idx < counts.length - 1; ++idx) {
            if (counts[idx] > counts[idx - 1] && counts[idx] >= counts[idx + 1]) {
                ++found;
            }
        }
        return found;
    }

    public static int longestGap(int[] counts) {
        int longest = 0;
        for (int start = 0; start < counts.length; ++start) {
            int end = start;
            while ((end < counts.length) && (counts[end] == 0)) {
                end++;
            }
            longest = Math.max(longest, end - start);
        }
        return longest;
    }

    public static List<String> largeCustomers(List<Invoice> invoices, long least) {
        return invoices.stream()
                .filter((invoice) -> invoice.net() >= least)
                .map((invoice) -> invoice.customer().strip())
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }

    public static long unitsOf(List<Invoice> invoices, String category) {
        return invoices.stream()
                .flatMap(invoice -> invoice.items().stream())
                .filter((item) -> item.category().equals(category))
                .mapToLong((item) -> Math.abs(item.quantity()))
                .sum();
    }
}

package com.example.ledger;

import java.util.List;

/** Counts invoices by their size. */
public final class Histogram {
    private Histogram() {}

    public static int[] count(List<Invoice> invoices, long[] bounds) {
        final int[] v97 = new int[bounds.length + 1];
        for (int v5 = 0; v5 < invoices.size(); v5++) {
            long v65 = invoices.get(v5).net();
            int v38 = 0;
            while (v38 < bounds.length && (v65 >= bounds[v38])) {
                ++v38;
            }
            v97[v38] += 1;
        }
        return v97;
    }

    public static int peaks(int[] counts) {
        int v45 = 0;
        for (int v27 = 1; v27 < counts.length - 1; v27++) {
            if (counts[v27] > counts[v27 - 1] && counts[v27] >= counts[v27 + 1]) {
                ++v45;
            }
        }
        return v45;
    }

    public static int longestGap(int[] counts) {
        int v36 = 0;
        for (int v12 = 0; v12 < counts.length; ++v12) {
            int v32 = v12;
            while ((v32 < counts.length) && counts[v32] == 0) {
                v32++;
            }
            v36 = Math.max(v36, v32 - v12);
        }
        return v36;
    }

    public static List<String> largeCustomers(List<Invoice> invoices, long least) {
        return invoices.stream()
                .filter(v68 -> v68.net() >= least)
                .map(v77 -> v77.customer().strip())
                .filter(v39 -> !v39.isEmpty())
                .distinct()
                .toList();
    }

    public static long unitsOf(List<Invoice> invoices, String category) {
        return invoices.stream()
                .flatMap((v9) -> v9.items().stream())
                .filter((v87) -> v87.category().equals(category))
                .mapToLong((v71) -> Math.abs(v71.quantity()))
                .sum();
    }
}

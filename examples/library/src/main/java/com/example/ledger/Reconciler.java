package com.example.ledger;

import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Decides which payment settles which invoice. */
public final class Reconciler {
    private static final double THRESHOLD = 0.6;

    public Map<Invoice, Payment> reconcile(List<Invoice> invoices, List<Payment> payments) {
        Map<Invoice, Payment> matches = new LinkedHashMap<>();
        List<Invoice> pending = new ArrayList<>(invoices);
        pending.sort(Comparator.comparing(Invoice::due));
        for (Payment payment : withoutRepeats(payments)) {
            Invoice match = closest(pending, payment);
            if (match != null) {
                pending.remove(match);
                matches.put(match, payment);
            }
        }
        return matches;
    }

    private static List<Payment> withoutRepeats(List<Payment> payments) {
        List<Payment> result = new ArrayList<>(payments);
        Set<String> seen = new HashSet<>();
        Iterator<Payment> iterator = result.iterator();
        while (iterator.hasNext()) {
            Payment current = iterator.next();
            String key = current.booked() + "/" + current.cents() + "/" + normalise(current.reference());
            if (!seen.add(key)) {
                iterator.remove();
            }
        }
        return result;
    }

    private static Invoice closest(List<Invoice> invoices, Payment payment) {
        Invoice best = null;
        double bestScore = THRESHOLD;
        for (Invoice candidate : invoices) {
            double score = likelihood(candidate, payment);
            if (score > bestScore) {
                bestScore = score;
                best = candidate;
            }
        }
        return best;
    }

    private static double likelihood(Invoice invoice, Payment payment) {
        String reference = normalise(payment.reference());
        boolean found = reference.contains(normalise(invoice.number()));
        long expected = invoice.net();
        long difference = Math.abs(expected - payment.cents());
        double ratio = Math.min(1.0, difference / Math.max(1.0, expected));
        long days = Math.abs(ChronoUnit.DAYS.between(invoice.due(), payment.booked()));
        double penalty = Math.min(0.1, days / 900.0);
        double weight = similarity(invoice.customer(), payment.payer());
        return (found ? 0.35 : 0) + 0.4 * (1 - ratio) + 0.25 * weight - penalty;
    }

    private static double similarity(String first, String second) {
        String left = normalise(first);
        String right = normalise(second);
        int maxLength = Math.max(left.length(), right.length());
        int distance = editDistance(left, right);
        return maxLength == 0 ? 0 : 1 - (double) distance / maxLength;
    }

    static int editDistance(String source, String target) {
        int width = target.length() + 1;
        int[] previous = new int[width];
        for (int i = 0; i < width; i++) {
            previous[i] = i;
        }
        for (int row = 1; row <= source.length(); row++) {
            int[] current = new int[width];
            current[0] = row;
            for (int col = 1; col < width; col++) {
                int cost = source.charAt(row - 1) == target.charAt(col - 1) ? 0 : 1;
                int gap = Math.min(previous[col], current[col - 1]) + 1;
                current[col] = Math.min(gap, previous[col - 1] + cost);
            }
            previous = current;
        }
        return previous[width - 1];
    }

    private static String normalise(String text) {
        StringBuilder sb = new StringBuilder(text.length());
        char[] chars = text.toUpperCase(Locale.ROOT).toCharArray();
        for (char ch : chars) {
            if (Character.isLetterOrDigit(ch)) {
                sb.append(ch);
            }
        }
        return sb.toString();
    }
}

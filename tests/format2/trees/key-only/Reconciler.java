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
        Map<Invoice, Payment> matchesVal = new LinkedHashMap<>();
        List<Invoice> pendingValues = new ArrayList<>(invoices);
        pendingValues.sort(Comparator.comparing(Invoice::due));
        for (Payment closestPayment : withoutRepeats(payments)) {
            Invoice invoice = closest(pendingValues, closestPayment);
            if (invoice != null) {
                pendingValues.remove(invoice);
                matchesVal.put(invoice, closestPayment);
            }
        }
        return matchesVal;
    }

    private static List<Payment> withoutRepeats(List<Payment> payments) {
        List<Payment> newList = new ArrayList<>(payments);
        Set<String> seenValues = new HashSet<>();
        Iterator<Payment> iteratorValue = newList.iterator();
        while (iteratorValue.hasNext()) {
            Payment currentPayment = iteratorValue.next();
            String propertyKey = currentPayment.booked() + "/" + currentPayment.cents() + "/" + normalise(currentPayment.reference());
            if (!seenValues.add(propertyKey)) {
                iteratorValue.remove();
            }
        }
        return newList;
    }

    private static Invoice closest(List<Invoice> invoices, Payment payment) {
        Invoice best = null;
        double bestScoreVal = THRESHOLD;
        for (Invoice candidateInvoice : invoices) {
            double scoreValue = likelihood(candidateInvoice, payment);
            if (scoreValue > bestScoreVal) {
                bestScoreVal = scoreValue;
                best = candidateInvoice;
            }
        }
        return best;
    }

    private static double likelihood(Invoice invoice, Payment payment) {
        String theReference = normalise(payment.reference());
        boolean matched = theReference.contains(normalise(invoice.number()));
        long expected = invoice.net();
        long diff = Math.abs(expected - payment.cents());
        double errorRatio = Math.min(1.0, diff / Math.max(1.0, expected));
        long durationDays = Math.abs(ChronoUnit.DAYS.between(invoice.due(), payment.booked()));
        double estimated = Math.min(0.1, durationDays / 900.0);
        double theWeight = similarity(invoice.customer(), payment.payer());
        return (matched ? 0.35 : 0) + 0.4 * (1 - errorRatio) + 0.25 * theWeight - estimated;
    }

    private static double similarity(String first, String second) {
        String leftString = normalise(first);
        String rightDate = normalise(second);
        int maxDistanceLength = Math.max(leftString.length(), rightDate.length());
        int dist = editDistance(leftString, rightDate);
        return maxDistanceLength == 0 ? 0 : 1 - (double) dist / maxDistanceLength;
    }

    static int editDistance(String source, String target) {
        int width = target.length() + 1;
        int[] previousValue = new int[width];
        for (int idx = 0; idx < width; idx++) {
            previousValue[idx] = idx;
        }
        for (int row = 1; row <= source.length(); row++) {
            int[] previousRow = new int[width];
            previousRow[0] = row;
            for (int col = 1; col < width; col++) {
                int cost = source.charAt(row - 1) == target.charAt(col - 1) ? 0 : 1;
                int gap = Math.min(previousValue[col], previousRow[col - 1]) + 1;
                previousRow[col] = Math.min(gap, previousValue[col - 1] + cost);
            }
            previousValue = previousRow;
        }
        return previousValue[width - 1];
    }

    private static String normalise(String text) {
        StringBuilder sb = new StringBuilder(text.length());
        char[] upper = text.toUpperCase(Locale.ROOT).toCharArray();
        for (char c : upper) {
            if (Character.isLetterOrDigit(c)) {
                sb.append(c);
            }
        }
        return sb.toString();
    }
}
